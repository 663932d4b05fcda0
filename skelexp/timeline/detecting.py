"""The timeline of a model that learned from annotations, kept up to date as frames arrive."""

import numpy as np
from numpy.typing import ArrayLike

from skelexp.model.detector import Detector, compact
from skelexp.model.outline import CONTEXT, step_poses
from skelexp.model.trained import Model
from skelexp.representations.fusion.body import Body
from skelexp.skeleton import Array, Indices
from skelexp.skeleton.arrays import as_clips
from skelexp.timeline.candidates import (
    BLOCK,
    PROMISING,
    Candidates,
    held,
    mostly_seen,
    performances,
    promising,
    tried_windows,
    window_clips,
)
from skelexp.timeline.stretch import Stretch, with_pauses

_STRICTEST = 0.9  # the cut at a threshold of 1


class Detecting:
    """``memory`` is how many frames back it will be asked about; by default all."""

    batch = 900
    """How many frames are best pushed at a time."""

    def __init__(self, model: Model, detector: Detector, threshold: float, memory: int | None = None) -> None:
        self._model, self._detector, self._memory = model, detector, memory
        self._cut = float(np.interp(threshold, [0, 0.5, 1], [PROMISING / 2, detector.cut, _STRICTEST]))
        self._body, self._step = Body(model.layout), detector.outline.step
        self.longest = int(detector.lengths[-1]) * self._step
        self.frames = 0
        # These begin at the step ``_first``.
        self._recent, self._usable = np.empty((0, len(model.layout.joints), model.axes)), np.empty(0)
        self._outlines = np.empty((0, detector.outline.projection.shape[1]))
        self._first = self._judged = 0
        self._candidates = Candidates.none(len(detector.classes))
        self._latest: tuple[int, Candidates] = 0, self._candidates

    @property
    def _steps(self) -> int:
        return self.frames // self._step

    def push(self, frames: ArrayLike) -> None:
        """Take frames at the model's rate, in its axes."""
        (clip,), _ = as_clips([frames], self._model.layout, self._model.axes)
        filled, usable = held(clip.joints, self._recent[-1] if self._usable.any() else None)
        self._recent, self._usable = np.concatenate([self._recent, filled]), np.append(self._usable, usable)
        self.frames += len(filled)
        if (done := len(self._outlines)) < self._steps - self._first:
            poses = step_poses(self._recent[max(done - 1, 0) * self._step :], self._step)
            poses = poses if done else np.concatenate([poses[:1], poses])
            outlines = self._detector.outline.of_steps(poses[1:], poses[:-1], self._body)
            self._outlines = np.concatenate([self._outlines, outlines])
        self._judge((self._steps - CONTEXT) // BLOCK * BLOCK)

    def finish(self) -> None:
        """No more frames will come, so the last windows need not wait for what follows them."""
        self._judge(self._steps, last=self._steps)

    def _judge(self, until: int, last: int | None = None) -> None:
        if until <= self._judged:
            return
        windows, by_outline = self._promising(range(self._judged + 1, until + 1), last)
        if len(windows):
            model, recent = self._model, windows - self._first * self._step
            clips = model.cleaned(window_clips(self._recent, recent, model.frame_rate))
            by_features = self._detector.by_features(compact(model.scaler(model.vectors(clips))))
            self._candidates = Candidates.joined(
                [self._candidates, Candidates.blended(windows, by_outline, by_features, self._detector.trust)]
            )
        self._judged = until
        if self._memory is not None:
            self._candidates = self._candidates.ending_after(self.frames - self._memory - 3 * self.longest)
        if (spent := until - int(self._detector.lengths[-1]) - CONTEXT - self._first) > 0:
            self._recent, self._usable = (
                self._recent[spent * self._step :],
                self._usable[spent * self._step :],
            )
            self._outlines, self._first = self._outlines[spent:], self._first + spent

    def _promising(self, ends: range, last: int | None) -> tuple[Indices, Array]:
        """Windows in frames, and their scores by outline."""
        windows = tried_windows(self._detector.lengths, ends, last=last)
        windows = windows[mostly_seen((windows - self._first) * self._step, self._usable)]
        if not len(windows):
            return windows, np.empty((0, len(self._detector.classes)))
        outlines = self._detector.outline.of_windows(self._outlines, windows - self._first)
        scores = self._detector.by_outline(outlines)
        rows = promising(windows, scores)
        return windows[rows] * self._step, scores[rows]

    def performances(self, since: int = 0) -> list[Stretch]:
        """The best reading so far of those that end after ``since``. Later frames may change it."""
        parts = [self._candidates.ending_after(since - 2 * self.longest)]
        if self._judged < self._steps and since + self.longest > self._judged * self._step:
            if self._latest[0] != self._steps:  # what is going on now, by its outline alone
                now = range(self._steps, self._steps + 1)
                self._latest = self._steps, Candidates(*self._promising(now, self._steps))
            parts.append(self._latest[1])
        found = performances(Candidates.joined(parts), self._detector, self._cut, self.frames)
        # A step that is not yet whole has no windows of its own.
        if found and self._judged < self._steps and self.frames - found[-1].end < self._step:
            found[-1] = Stretch(found[-1].start, self.frames, found[-1].label, found[-1].confidence)
        return [each for each in found if each.end > since]

    def stretches(self, since: int = 0) -> list[Stretch]:
        return with_pauses(self.performances(since), since, self.frames)
