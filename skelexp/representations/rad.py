"""Relative angles and distances of a star skeleton."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from skelexp.errors import ConfigError
from skelexp.representations.base import State
from skelexp.representations.histogram import Bins, RangedHistograms
from skelexp.skeleton import Array, Layout, joint_key
from skelexp.skeleton.star import star_of


@dataclass(kw_only=True)
class RAD(RangedHistograms):
    """Histograms of each ring joint's distance to the centre, then of the angle between neighbours."""

    signals_ignore = RangedHistograms.signals_ignore | {"distance_bins", "angle_bins"}
    learn_ignores = RangedHistograms.learn_ignores | {"distance_bins", "angle_bins"}

    center: str | int = "hip_center"
    """A joint, or ``centroid``."""
    ring: Sequence[str | int] = ("head", "left_hand", "left_foot", "right_foot", "right_hand")
    bins: Bins = 8
    distance_bins: Bins | None = None
    angle_bins: Bins | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        star = [joint_key(str(name)) for name in (self.center, *self.ring)]
        if len(self.ring) < 2 or len(set(star)) < len(star):
            raise ConfigError(
                "representation.ring must name two or more different joints, none of them the centre,"
                f" not {list(self.ring)}"
            )

    def check(self, layout: Layout) -> None:
        (suited,) = self.candidates(layout)
        self.require_joints(
            layout, center=[] if suited.center == "centroid" else [suited.center], ring=suited.ring
        )

    def candidates(self, layout: Layout) -> Sequence[Self]:
        """A hand, an animal or a pair lacks the joints of the default star, and gets one of its own."""
        default = type(self)
        if (self.center, [*self.ring]) != (default.center, [*default.ring]):
            return [self]
        if layout.has("left_hand") or layout.has("right_hand"):  # a person: ``check`` names what is missing
            return [self]
        center, ring = star_of(layout, self.center, self.ring)
        return [self.replace(center=center, ring=ring)]

    def signals(self, clips: Sequence[Array], layout: Layout) -> Sequence[Array]:
        center = layout.centroid if self.center == "centroid" else layout.weights([self.center])
        star = layout.weights(self.ring) - center
        return [_distances_and_angles(star @ clip) for clip in clips]

    def vectors(self, signals: Sequence[Array], state: State) -> Array:
        rays = len(self.ring)
        distances = self.histograms(signals, state, self.distance_bins or self.bins, slice(0, rays))
        angles = self.histograms(signals, state, self.angle_bins or self.bins, slice(rays, None))
        return np.hstack([distances, angles])


def _distances_and_angles(rays: Array) -> Array:
    """(frames, rays, axes) -> (2 x rays, frames)."""
    distances = np.linalg.norm(rays, axis=2)
    directions = rays / np.where(distances > 0, distances, 1)[..., None]
    cosines = (directions * np.roll(directions, -1, axis=1)).sum(axis=2)
    return np.vstack([distances.T, np.arccos(cosines.clip(-1, 1)).T]).copy()
