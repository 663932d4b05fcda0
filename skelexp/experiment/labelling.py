"""A model's answers as rows: for a clip, an uncut recording or a stream."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby, pairwise
from pathlib import Path

import numpy as np

from skelexp.display.labels import Row
from skelexp.errors import DataError
from skelexp.experiment.finding import find_recordings
from skelexp.experiment.suiting import Say, clips_for
from skelexp.experiment.truth import listed_labels, true_label
from skelexp.formats.registry import read_recordings
from skelexp.formats.table.recordings import picture_size
from skelexp.model.suiting import Turn, suited, suited_recording
from skelexp.model.trained import Model
from skelexp.skeleton import Array, Clip, Layout
from skelexp.skeleton.losses import marked
from skelexp.skeleton.orientation import in_words
from skelexp.skeleton.people import main_person
from skelexp.timeline.live import live_labels
from skelexp.timeline.segmenter import suited_timeline

_TOGETHER = 32  # clips whose axes are judged at once: one may be ambiguous where several are not
_LONG_GAP = 20  # usual steps from frame to frame; no activity is taken to span it


@dataclass(frozen=True)
class Performance:
    """One person's or one pair's part in a recording, in a model's joints."""

    path: Path
    clip: Clip
    place: str
    """For messages."""
    track: str | None = None
    """Only where the recording has several."""
    truth: str | None = None

    def row(self, answer: Row) -> Row:
        track = {"track": self.track} if self.track else {}
        return {"file": str(self.path), "clip": self.clip.name, **track, **answer}


@dataclass
class Labeller:
    """A fault in one file goes to ``complain``, and the others are still labelled."""

    model: Model
    say: Say
    complain: Callable[[DataError], None]
    layout: Layout | None = None
    """Of joints that a file only numbers."""
    picture_size: tuple[float, float] | None = None
    """For files that give none."""
    _listed: dict[Path, str] = field(default_factory=dict, init=False)

    def find(self, paths: Iterable[Path]) -> list[Path]:
        found, folders = find_recordings(paths, self.say)
        for folder in folders:
            self._listed |= listed_labels(folder)
        return found

    def clip_rows(self, files: Iterable[Path], threshold: float) -> Iterator[Row]:
        waiting: list[Performance] = []
        for path in files:
            waiting += self.performances(path)
            if len(waiting) >= 2 * _TOGETHER:  # the last few are never left to be judged alone
                yield from self._labelled(waiting[:-_TOGETHER], threshold)
                del waiting[:-_TOGETHER]
        yield from self._labelled(waiting, threshold)

    def timeline_rows(self, files: Iterable[Path], threshold: float) -> Iterator[Row]:
        for each in (each for path in files for each in self.performances(path)):
            try:
                clip, turn = suited_recording(self.model, each.clip)
                self._note(each, turn)
                for row in timeline_rows(self.model, clip, threshold):
                    yield each.row(_with_seconds(row, clip))
            except DataError as error:
                self.complain(DataError(f"{each.place}: {error}"))

    def performances(self, path: Path) -> list[Performance]:
        try:
            if path.is_fifo():
                raise DataError(f"{path} is a pipe. Save it as a file, or give - to read it as a stream")
            recordings = read_recordings(path)
        except DataError as error:
            self.complain(error)
            return []
        found, complaints = [], set()
        for recording in recordings:
            place = f"{path}, clip {recording.name}" if len(recordings) > 1 else str(path)
            for note in recording.notes:
                self.say(note)
            try:
                size = recording.picture_size or picture_size(recording.facts) or self.picture_size
                clips = clips_for(self.model, replace(recording, picture_size=size), self.say, self.layout)
            except DataError as error:
                if str(error) not in complaints:  # a table's clips mostly share their fault
                    self.complain(DataError(f"{place}: {error}"))
                complaints.add(str(error))
                continue
            truth = true_label(self.model, path, recording, self._listed.get(path))
            if len(clips) == 1:
                found.append(Performance(path, clips[0], place, truth=truth))
                continue
            actor = main_person(recording).track if truth else None  # the label says nothing of bystanders
            for clip in clips:
                each = Performance(path, clip, f"{place}, track {clip.track}", clip.track)
                found.append(replace(each, truth=truth) if clip.track == actor else each)
        return found

    def _labelled(self, performances: Sequence[Performance], threshold: float) -> Iterator[Row]:
        model = self.model
        clips, turns = suited(model, [each.clip for each in performances]) if performances else ([], [])
        for each, clip, turn in zip(performances, clips, turns, strict=True):
            try:
                prediction, (familiarity,) = model.recognise(model.cleaned([clip]))
            except DataError as error:
                self.complain(DataError(f"{each.place}: {error}"))
                continue
            self._note(each, turn)
            truth = {"truth": each.truth} if each.truth else {}
            answer = model.verdict(int(prediction.labels[0]), prediction.confidence[0])
            if familiarity < threshold:
                answer = model.verdict(None, None)
            yield each.row(answer | {"familiarity": round(float(familiarity), 4)} | truth)

    def _note(self, performance: Performance, turn: Turn) -> None:
        if turn is not None:
            self.say(f"{performance.path} has other axes than the model, and was turned to {in_words(turn)}.")


def timeline_rows(model: Model, clip: Clip, threshold: float) -> Iterator[Row]:
    """For a clip from ``suited_recording``."""
    numbers, joints = clip.frame_numbers.tolist(), marked(clip, model.layout)
    steps = np.diff(clip.frame_numbers if clip.times is None else clip.times)
    gaps = np.flatnonzero(steps > _LONG_GAP * np.median(steps[steps > 0])) + 1 if (steps > 0).any() else []
    for start, end in pairwise([0, *gaps, len(joints)]):
        if start and numbers[start] - numbers[start - 1] > 1:
            yield _stretch_row(model, numbers[start - 1] + 1, numbers[start] - 1)
        for each in suited_timeline(model, joints[start:end], threshold):
            first, last = numbers[start + each.start], numbers[start + each.end - 1]
            yield _stretch_row(model, first, last, each.label, each.confidence)


def _with_seconds(row: Row, clip: Clip) -> Row:
    """A stretch ends as the frame after its last begins."""
    numbers, times = clip.frame_numbers, clip.times
    if times is None or len(times) < 2 or (np.diff(numbers) <= 0).any():
        return row
    frames = {name: row[name] for name in ("first_frame", "last_frame")}
    start, end = np.interp([row["first_frame"], row["last_frame"] + 1], numbers, times).tolist()
    if row["last_frame"] == numbers[-1]:
        end += float(times[-1] - times[-2])
    return frames | {"start": round(start, 3), "end": round(end, 3)} | dict(row)


def stream_rows(
    model: Model, frames: Iterable[tuple[int, Array]], delay: int, threshold: float
) -> Iterator[Row]:
    for _, unbroken in groupby(frames, _PartCounter()):
        for first, last, stretch in live_labels(model, unbroken, delay, threshold):
            yield _stretch_row(model, first, last, stretch.label, stretch.confidence)


class _PartCounter:
    """For each of a stream's frames in turn: how many long gaps have come before it."""

    def __init__(self) -> None:
        self._gaps, self._usual_step = 0, 0.0
        self._last: int | None = None

    def __call__(self, frame: tuple[int, Array]) -> int:
        step = 0 if self._last is None else abs(frame[0] - self._last)
        self._last = frame[0]
        if step > _LONG_GAP * self._usual_step > 0:
            self._gaps += 1
        elif step:
            self._usual_step = 0.9 * self._usual_step + 0.1 * step if self._usual_step else step
        return self._gaps


def _stretch_row(
    model: Model, first: int, last: int, label: int | None = None, confidence: float | None = None
) -> Row:
    return {"first_frame": first, "last_frame": last} | model.verdict(label, confidence)
