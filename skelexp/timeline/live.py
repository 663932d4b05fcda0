"""A label for every step of a stream, in constant memory."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice

from skelexp.model.suiting import StreamSuiter
from skelexp.model.trained import Model
from skelexp.skeleton import Array
from skelexp.timeline.segmenter import Segmenter, Stretch
from skelexp.timeline.windows import STEP, THRESHOLD

DELAY = 20
"""An activity is known only once most of it has been seen, so without a delay its start goes unlabelled."""


def live_labels(
    model: Model, frames: Iterable[tuple[int, Array]], delay: int = DELAY, threshold: float = THRESHOLD
) -> Iterator[tuple[int, int, Stretch]]:
    """For numbered frames of shape (joints, axes): each step's first and last number, and its stretch.

    A step is labelled once ``delay`` more frames have come, as the timeline of the frames so far labels it.
    """
    segmenter = Segmenter(model, threshold, memory=delay + 2 * STEP)
    waiting: deque[tuple[int, int, int]] = deque()
    frames, suiter = iter(frames), StreamSuiter(model)
    while step := list(islice(frames, STEP)):
        waiting.append((step[0][0], step[-1][0], segmenter.frames + len(step) // 2))
        segmenter.push(suiter([joints for _, joints in step]))
        if (len(waiting) - 1) * STEP >= delay:
            first, last, middle = waiting.popleft()
            yield first, last, segmenter.stretches(since=middle)[0]
    for first, last, middle in waiting:
        yield first, last, segmenter.stretches(since=middle)[0]
