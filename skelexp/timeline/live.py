"""A label for every step of a stream, in constant memory."""

from collections import deque
from collections.abc import Iterable, Iterator

from skelexp.model.suiting import StreamSuiter
from skelexp.model.trained import Model
from skelexp.skeleton import Array
from skelexp.timeline.segmenter import Segmenter, Stretch
from skelexp.timeline.windows import STEP, THRESHOLD

DELAY = 20
"""An activity is known only once most of it has been seen, so without a delay its start goes unlabelled."""


Labelled = tuple[int, int, Stretch]
"""A step's first and last frame number, and its stretch."""


class LiveLabeller:
    """A step is labelled once ``delay`` more frames have come, as the timeline so far labels it."""

    def __init__(self, model: Model, delay: int = DELAY, threshold: float = THRESHOLD) -> None:
        self._segmenter = Segmenter(model, threshold, memory=delay + 2 * STEP)
        self._suiter, self._delay = StreamSuiter(model), delay
        self._step: list[tuple[int, Array]] = []
        self._waiting: deque[tuple[int, int, int]] = deque()

    def push(self, number: int, joints: Array) -> list[Labelled]:
        """Takes a frame of shape (joints, axes), and gives the steps that are now due."""
        self._step.append((number, joints))
        if len(self._step) < STEP:
            return []
        self._end_step()
        return [self._oldest()] if (len(self._waiting) - 1) * STEP >= self._delay else []

    def finish(self) -> list[Labelled]:
        if self._step:
            self._end_step()
        return [self._oldest() for _ in range(len(self._waiting))]

    def _end_step(self) -> None:
        step, self._step = self._step, []
        self._waiting.append((step[0][0], step[-1][0], self._segmenter.frames + len(step) // 2))
        self._segmenter.push(self._suiter([joints for _, joints in step]))

    def _oldest(self) -> Labelled:
        first, last, middle = self._waiting.popleft()
        return first, last, self._segmenter.stretches(since=middle)[0]


def live_labels(
    model: Model, frames: Iterable[tuple[int, Array]], delay: int = DELAY, threshold: float = THRESHOLD
) -> Iterator[Labelled]:
    """For one person's numbered frames."""
    labeller = LiveLabeller(model, delay, threshold)
    for number, joints in frames:
        yield from labeller.push(number, joints)
    yield from labeller.finish()
