"""The joints' paths as the blocks read them."""

from functools import cached_property

import numpy as np

from skelexp.representations.fusion.body import Body
from skelexp.representations.fusion.compass import TINY, Floats, lengths
from skelexp.skeleton import Array


class Motion:
    """Clips of one size and length, in one view."""

    def __init__(self, poses: Array, seconds: Array, body: Body, bins: int) -> None:
        """``poses`` is (clips, steps, joints, axes). A partner's joints follow the person's own."""
        self.body, self.bins = body, bins
        clips, steps, _, axes = poses.shape
        self.steps_per_second = (steps / seconds).astype(np.float32)
        people = poses.reshape(clips, steps, -1, len(body.layout.joints), axes).transpose(2, 0, 3, 4, 1)
        sides = [people.astype(np.float32, order="C")]
        if body.sided:
            sides.append(sides[0][:, :, body.layout.mirror_order])
            sides[1][:, :, :, 0] *= -1
        self._people = np.stack(sides, axis=2)
        self._phases: dict[tuple[float, int], Floats] = {}

    def follow(self, rows: Array) -> Floats:
        """(clips, sides, rows, axes, steps). The second side, if there is one, is the mirror image."""
        return _mixed(rows, self._people[0])

    def glimpse(self, rows: Array) -> Floats:
        """As ``follow`` at every second step, which will do for poses: they change little between two."""
        return _mixed(rows, self._halved)

    def follow_partner(self, rows: Array) -> Floats:
        return _mixed(rows, self._people[1])

    @cached_property
    def velocities(self) -> Floats:
        return change(self.follow(self.body.joints))

    @cached_property
    def swings(self) -> Floats:
        """Velocities of one joint as seen from another, which the body's own travel does not touch."""
        return change(self.follow(self.body.levers))

    @cached_property
    def distances(self) -> Floats:
        """(clips, sides, spans, steps)."""
        return lengths(self.follow(self.body.spans))[..., 0, :]

    def in_parts(self, series: Floats, by_effort: float, bins: int | None = None) -> Floats:
        """(clips, ..., steps) -> (clips, ..., bins): means over overlapping parts of each clip.

        At ``by_effort=0`` the parts last equally long. At 1 they hold equal movement, so pauses do not count.
        """
        key = by_effort, bins or self.bins
        if key not in self._phases:
            self._phases[key] = _phases(self._effort**by_effort, key[1])
        means = series.reshape(len(series), -1, series.shape[-1]) @ self._phases[key]
        return means.reshape(*series.shape[:-1], -1)

    @cached_property
    def _halved(self) -> Floats:
        return np.ascontiguousarray(self._people[0][..., ::2])

    @cached_property
    def _effort(self) -> Floats:
        return np.sqrt(np.square(self.velocities).sum(axis=(1, 2, 3))) + 1e-6


def change(paths: Floats) -> Floats:
    """From step to step. The same as ``np.gradient``, which is slow along so short an axis."""
    paths = np.ascontiguousarray(paths)
    changes = np.empty_like(paths)
    np.subtract(paths.ravel()[2:], paths.ravel()[:-2], out=changes.ravel()[1:-1])
    changes.ravel()[1:-1] *= 0.5
    changes[..., 0] = paths[..., 1] - paths[..., 0]
    changes[..., -1] = paths[..., -1] - paths[..., -2]
    return changes


def _mixed(rows: Array, paths: Floats) -> Floats:
    clips, sides, joints, axes, steps = paths.shape
    mixed = rows.astype(np.float32) @ paths.reshape(clips, sides, joints, -1)
    return mixed.reshape(clips, sides, len(rows), axes, steps)


def _phases(effort: Floats, bins: int) -> Floats:
    """Weights of shape (clips, steps, bins)."""
    effort = effort / effort.sum(axis=1, keepdims=True)
    progress = (effort.cumsum(axis=1) - effort / 2) * bins
    middles = np.arange(bins, dtype=np.float32)[:, None] + 0.5
    weights = effort[:, None] * np.exp(-0.5 * np.square((progress[:, None] - middles) / 0.6)) + TINY
    return (weights / weights.sum(axis=2, keepdims=True)).swapaxes(1, 2)
