"""The best chain of windows that do not overlap, kept up to date as frames arrive."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise

import numpy as np
from numpy.typing import ArrayLike

from skelexp.model.suiting import suited_recording
from skelexp.model.trained import Model
from skelexp.progress import track
from skelexp.skeleton import Array, Clip, lost_joints, usable_frames
from skelexp.skeleton.arrays import as_clips
from skelexp.timeline.windows import REACH, STEP, THRESHOLD, judge, stride, window_lengths

# Judging windows together is faster. Taking only those that end in so many frames bounds memory.
_BATCH = 8 * STEP


@dataclass(frozen=True)
class Stretch:
    """Frames ``start`` to ``end - 1``, counted from 0. Without a label, no known activity fits."""

    start: int
    end: int
    label: int | None = None
    confidence: float | None = None

    @property
    def length(self) -> int:
        return self.end - self.start


@dataclass(frozen=True)
class _Chain:
    """The best chain up to some step: its worth, and the window that ends there, if any."""

    worth: float
    last: Stretch | None = None


class Segmenter:
    """``memory`` is how many frames back ``stretches`` will be asked about; by default all."""

    def __init__(self, model: Model, threshold: float = THRESHOLD, memory: int | None = None) -> None:
        self._model, self._threshold = model, threshold
        self._lengths = window_lengths(model)
        self._longest = self._lengths[-1] * STEP
        self._recent = np.empty((0, len(model.layout.joints), model.axes))
        kept = None if memory is None else (memory + 2 * self._longest) // STEP + 3
        self._chains = deque([_Chain(0.0)], kept)
        self.frames = 0
        # Once it has freed one large block, glibc stops handing each step's memory back to the system,
        # which took a fifth of a stream's time.
        np.empty(16_000_000, np.uint8)

    def push(self, frames: ArrayLike) -> None:
        """Take frames as they were recorded: whole steps of them, except at the very end."""
        (batch,), _ = as_clips([frames], self._model.layout, self._model.axes)
        self._recent = np.concatenate([self._recent[-self._longest :], batch.joints])
        total = self.frames + len(batch.joints)
        ends = [*range(self.frames + STEP, total, STEP), total]
        for end, windows in self._windows(ends).items():
            best = _Chain(self._chains[-1].worth)  # with no window ending here
            for fit, window in windows:
                # By the root of its length, so that a long activity does not swallow a short one.
                worth = self._chain_at(window.start).worth + (fit - self._threshold) * window.length**0.5
                if worth > best.worth:
                    best = _Chain(worth, window)
            self._chains.append(best)
            self.frames = end

    def _windows(self, ends: list[int]) -> dict[int, list[tuple[float, Stretch]]]:
        """For each end, the windows up to it that may be an activity, each with its fit."""
        first = ends[-1] - len(self._recent)
        usable = usable_frames(lost_joints(self._recent))
        spans = [(start - first, end - first) for end in ends for start in self._starts(end)]
        spans = [(start, end) for start, end in spans if usable[start:end].mean() >= 0.75]
        clips = [Clip(name="window", joints=self._recent[start:end]) for start, end in spans]
        windows: dict[int, list[tuple[float, Stretch]]] = {end: [] for end in ends}
        for index, label, confidence, fit in judge(self._model, clips) if clips else []:
            start, end = spans[index]
            windows[first + end].append((fit, Stretch(first + start, first + end, label, confidence)))
        return windows

    def _starts(self, end: int) -> list[int]:
        step = _steps(end)
        due = (length for length in self._lengths if step % stride(length) == 0 or end % STEP)
        return sorted({max(step - length, 0) * STEP for length in due})

    def _chain_at(self, frame: int) -> _Chain:
        return self._chains[_steps(frame) - _steps(self.frames) - 1]

    def stretches(self, since: int = 0) -> list[Stretch]:
        """The best reading so far of the frames from ``since`` on. Later frames may change it."""
        cores, frame = [], self.frames
        chains = list(self._chains)
        while frame > max(since - REACH * self._longest - 1, 0):
            if core := chains[_steps(frame) - _steps(self.frames) - 1].last:
                cores.append(core)
                frame = core.start
            else:
                frame = (_steps(frame) - 1) * STEP
        return [each for each in _tiled(cores[::-1], frame, self.frames) if each.end > since]


def _steps(frames: int) -> int:
    return -(-frames // STEP)


def _tiled(cores: list[Stretch], start: int, end: int) -> Iterator[Stretch]:
    """Widen each core by its reach, fill the gaps with no label, and join equal neighbours."""
    pieces = []
    for left, right in pairwise([Stretch(start, start), *cores, Stretch(end, end)]):
        gap = right.start - left.end
        after, before = (int(REACH * core.length) for core in (left, right))
        if after + before > gap:
            after = gap * after // (after + before)
            before = gap - after
        pieces += [
            Stretch(left.start, left.end + after, left.label, left.confidence),
            Stretch(left.end + after, right.start - before),
            Stretch(right.start - before, right.start, right.label, right.confidence),
        ]
    for label, group in groupby((p for p in pieces if p.length), lambda piece: piece.label):
        same = list(group)
        confidence = np.average([piece.confidence or 0 for piece in same], weights=[p.length for p in same])
        yield Stretch(same[0].start, same[-1].end, label, None if label is None else float(confidence))


def timeline(model: Model, frames: Array, threshold: float = THRESHOLD) -> list[Stretch]:
    """Stretches that cover a whole recording of shape (frames, joints, axes)."""
    (recording,), _ = as_clips([frames], model.layout, model.axes)
    return suited_timeline(model, suited_recording(model, recording)[0].joints, threshold)


def suited_timeline(model: Model, frames: Array, threshold: float) -> list[Stretch]:
    """For frames that are in the model's axes already."""
    segmenter = Segmenter(model, threshold)
    for start in track(range(0, len(frames), _BATCH), "timeline"):
        segmenter.push(frames[start : start + _BATCH])
    return segmenter.stretches()
