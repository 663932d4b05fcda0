"""A model's answers as rows: for a clip, an uncut recording or a stream."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from skelexp.display.labels import Row
from skelexp.errors import DataError
from skelexp.experiment.suiting import read_for
from skelexp.model.trained import Model
from skelexp.skeleton import Array, Clip
from skelexp.timeline.live import live_labels
from skelexp.timeline.segmenter import timeline

Labeller = Callable[[Model, Clip], list[Row]]


def file_rows(model: Model, path: Path, label: Labeller, say: Callable[[str], None]) -> Iterator[Row]:
    dataset = read_for(model, path)
    for note in dataset.notes:
        say(note)
    for clip in dataset.clips:
        try:
            yield from ({"file": str(path), "clip": clip.name, **row} for row in label(model, clip))
        except DataError as error:
            place = f"{path}, clip {clip.name}" if len(dataset.clips) > 1 else path
            raise DataError(f"{place}: {error}") from None


def clip_rows(model: Model, clip: Clip) -> list[Row]:
    prediction = model.predict([clip])
    return [model.verdict(int(prediction.labels[0]), prediction.confidence[0])]


def timeline_rows(model: Model, clip: Clip, threshold: float) -> list[Row]:
    numbers = clip.frame_numbers
    return [
        {"first_frame": int(numbers[each.start]), "last_frame": int(numbers[each.end - 1])}
        | model.verdict(each.label, each.confidence)
        for each in timeline(model, clip.joints, threshold)
    ]


def stream_rows(
    model: Model, frames: Iterable[tuple[int, Array]], delay: int, threshold: float
) -> Iterator[Row]:
    for first, last, stretch in live_labels(model, frames, delay, threshold):
        yield {"first_frame": first, "last_frame": last} | model.verdict(stretch.label, stretch.confidence)
