"""The blocks, by name, and how much each counts."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from typing import Literal

from skelexp.representations.fusion.blocks import (
    angles,
    bends,
    coordination,
    extremities,
    flow,
    incline,
    loops,
    opening,
    pace,
    partner,
    peak,
    posture,
    rhythm,
    side,
    spans,
    synchrony,
    thrust,
    travel,
    turning,
)
from skelexp.representations.fusion.body import Body
from skelexp.representations.fusion.compass import Floats
from skelexp.representations.fusion.motion import Motion


@dataclass(frozen=True)
class Block:
    measure: Callable[[Motion], Floats]
    """Gives features of shape (clips, sides, ...)."""
    words: str
    """What it measures, for a report."""
    _: KW_ONLY
    weight: float
    """Its part in the distance between two clips, beside the weights of the other blocks in use."""
    spread: float
    """The usual mean squared distance between two clips, which ``benchmarks/ablation.py`` prints."""
    has_length_one: bool = False
    """If not, the features are divided by the root of their number, so that any layout gives that spread."""
    view: Literal["camera", "body"] = "camera"
    """The one it takes under ``view=both``."""
    lopsided: bool = False
    """Whether it matters how much the two sides differ."""
    sided: float = 0
    """How much it matters which side does what. Little, or the left-handed would look unlike the rest."""
    extent: Callable[[Body], float] = lambda body: 1
    """How much of what it reads a layout has, from 0 to 1."""


def _pair(body: Body) -> float:
    return float(body.paired)


# fmt: off
BLOCKS = {
    "angles": Block(
        angles.angles, "the angles between links of the body",
        weight=21, spread=0.2),
    "incline": Block(
        incline.incline, "how steeply each link rises",
        weight=6, spread=0.2, view="body", lopsided=True, sided=0.3),
    "posture": Block(
        posture.posture, "which way each bone points in each part of the clip",
        weight=3, spread=0.079, lopsided=True),
    "peak": Block(
        peak.peak, "the joints' heights and angles at the peak of the action",
        weight=8, spread=0.37, view="body"),
    "opening": Block(
        opening.opening, "when two joints draw apart or close in",
        weight=1.5, spread=0.44, has_length_one=True),
    "travel": Block(
        travel.travel, "how far each joint goes in each direction",
        weight=7, spread=0.017, view="body", lopsided=True, sided=0.5),
    "flow": Block(
        flow.flow, "which way a link swings when it points where",
        weight=8, spread=1.2, has_length_one=True, lopsided=True),
    "thrust": Block(
        thrust.thrust, "how far one part moves along another",
        weight=5, spread=0.34, has_length_one=True),
    "turning": Block(
        turning.turning, "the direction of velocity against that of acceleration",
        weight=8.5, spread=0.71, has_length_one=True, view="body", lopsided=True),
    "bends": Block(
        bends.bends, "whether a joint keeps its course or comes back",
        weight=9, spread=0.34, has_length_one=True, lopsided=True),
    "coordination": Block(
        coordination.coordination, "which way one joint moves while another moves",
        weight=5, spread=1.4, has_length_one=True, view="body", lopsided=True),
    "synchrony": Block(
        synchrony.synchrony, "which distances and heights change together",
        weight=2.5, spread=1.9, has_length_one=True, view="body"),
    "loops": Block(
        loops.loops, "which of two joints leads the other",
        weight=4.5, spread=3, has_length_one=True, view="body", lopsided=True, sided=0.3),
    "rhythm": Block(
        rhythm.rhythm, "how a link's motion is spread over five time scales",
        weight=4, spread=0.67, view="body", lopsided=True),
    "pace": Block(
        pace.pace, "the joints' speeds in real time",
        weight=3, spread=0.21, lopsided=True),
    "timing": Block(
        pace.timing, "when in the clip each joint moves",
        weight=4, spread=1.1, lopsided=True),
    "side": Block(
        side.side, "which side of the body does the work",
        weight=3, spread=1.5, view="body", lopsided=True, sided=0.7, extent=lambda body: body.sided),
    "hands": Block(
        extremities.hands, "the shape of each hand, if fingers are recorded",
        weight=40, spread=0.62, has_length_one=True, view="body",
        extent=lambda body: extremities.extent(body.hand)),
    "feet": Block(
        extremities.feet, "the shape of each foot, if heels and toes are",
        weight=40, spread=0.62, has_length_one=True, view="body",
        extent=lambda body: extremities.extent(body.foot)),
    "contact": Block(
        partner.contact, "in clips of two people, how near they come",
        weight=15, spread=0.1, extent=_pair),
    "approach": Block(
        partner.approach, "how each person moves toward the other",
        weight=15, spread=0.0014, extent=_pair),
    "facing": Block(
        partner.facing, "where the other person stands",
        weight=15, spread=0.078, view="body", extent=_pair),
    "spans": Block(
        spans.spans, "quantiles of the distances between landmarks",
        weight=5, spread=0.014, lopsided=True),
    "bearing": Block(
        travel.bearing, "each direction's share of the joints' movement",
        weight=5, spread=0.73, has_length_one=True, view="body", lopsided=True),
}
# fmt: on

# Beside ``peak`` and ``travel``, these two add nothing.
DEFAULT_BLOCKS = tuple(name for name in BLOCKS if name not in ("spans", "bearing"))
