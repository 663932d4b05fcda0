"""Where an attempt's angles differ from good attempts'. Each is a measurement, and none is medical advice."""

from dataclasses import dataclass

import numpy as np

from skelexp.coaching.alignment import STEPS, at_steps, clock, in_steps
from skelexp.coaching.angles import Angle, angles_of
from skelexp.coaching.attempts import curves_of
from skelexp.coaching.evidence import SPANS
from skelexp.coaching.reference import Reference
from skelexp.skeleton import Array, Clip, Layout
from skelexp.skeleton.losses import extents, marked
from skelexp.skeleton.view import mean_of_known, up_axis

_WHEN = (
    "in the first third",
    "before the middle",
    "in the middle third",
    "after the middle",
    "in the last third",
    "throughout",
)
_MOST = 3
_BESIDE_THE_CLEAREST = 0.6  # a fainter departure is mostly the clearest one's echo in a neighbouring joint


@dataclass(frozen=True)
class Difference:
    angle: Angle
    degrees: float
    """The mean over its frames, less that of what it is compared with."""
    than: str
    """What that is: good attempts at the same moments, or else those shifted to this person's style."""
    when: str
    first_frame: int
    last_frame: int
    flat: bool
    """Whether the angle is from 2D."""

    def __str__(self) -> str:
        size = f"{abs(self.degrees):.0f}° {'more' if self.degrees > 0 else 'less'} {self.angle.verb}"
        camera = ", as seen by the camera" if self.flat else ""
        return f"{self.angle.name}: {size} than {self.than}, {self.when}{camera}"


@dataclass(frozen=True)
class Comparison:
    """Curves are (steps, angles), on the attempt's clock."""

    angles: list[Angle]
    curves: Array
    usual: Array
    spread: Array
    steps: Array
    """The good attempts' step for each of the attempt's."""
    differences: list[Difference]
    """The clearest first."""


def compared(clip: Clip, layout: Layout, reference: Reference) -> Comparison:
    """For a clip in the model's axes, not yet cleaned."""
    angles, curves = angles_of(layout), curves_of([clip], layout)
    (usual,), (steps,), (columns,) = reference.usual.expected(curves)
    (spread,) = at_steps(reference.usual.spread[:, columns][None], steps[None])
    (clarity,), (turns,), (plain,) = reference.departures(curves)
    places, lowest, found = clock(clip) * STEPS, _lowest_step(clip, layout), []
    for column in np.argsort(-clarity.max(axis=0)):
        span = clarity[:, column].argmax()
        if clarity[span, column] <= max(reference.limit, _BESIDE_THE_CLEAREST * clarity.max()):
            break
        (start, end), when, turn = SPANS[span], _WHEN[span], turns[span, column]
        degrees, than = plain[span, column], "usual"
        if degrees / turn < 0.5:  # this person's own style hides it
            degrees, than = turn, "the rest of the attempt suggests"
        if lowest is not None and start <= lowest < end < start + STEPS:
            when = f"at the lowest point, {when}"
        rows = np.searchsorted(places, [start, end], "left").clip(0, len(places) - 1)
        first, last = clip.frame_numbers[rows].tolist()
        flat = clip.joints.shape[2] == 2
        found.append(Difference(angles[column], float(degrees), than, when, first, last, flat))
    return Comparison(angles, curves[0], usual, spread, steps, found[:_MOST])


def _lowest_step(clip: Clip, layout: Layout) -> int | None:
    """None unless the hips clearly go down and come up again."""
    if not layout.has("hip_center"):
        return None
    joints = marked(clip, layout)
    axis, sign = up_axis([joints], layout)
    heights = in_steps(sign * layout.locate(["hip_center"], joints)[:, :, axis], clock(clip))[:, 0]
    depth = min(heights[0], heights[-1]) - heights.min()
    return int(heights.argmin()) if depth > 0.08 * mean_of_known(extents(joints)) else None
