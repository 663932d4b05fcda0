"""The blocks, by name, and how much each counts. Saved models depend on every number here."""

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
    _: KW_ONLY
    weight: float
    """Its part in the distance between two clips, beside the weights of the other blocks in use."""
    spread: float
    """The usual mean squared distance between two clips. ``benchmarks/ablation.py spreads`` checks it."""
    normed: bool = False
    """Whether it gives vectors of length 1. If not, ``spread`` is that of one feature, to suit any layout."""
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


BLOCKS = {
    "angles": Block(angles.angles, weight=21, spread=0.2),
    "incline": Block(incline.incline, weight=6, spread=0.2, view="body", lopsided=True, sided=0.3),
    "posture": Block(posture.posture, weight=3, spread=0.079, lopsided=True, sided=1),
    "peak": Block(peak.peak, weight=8, spread=0.37, view="body"),
    "opening": Block(opening.opening, weight=1.5, spread=0.44, normed=True),
    "travel": Block(travel.travel, weight=7, spread=0.017, view="body", lopsided=True, sided=0.5),
    "flow": Block(flow.flow, weight=8, spread=1.2, normed=True, lopsided=True),
    "thrust": Block(thrust.thrust, weight=5, spread=0.34, normed=True),
    "turning": Block(turning.turning, weight=8.5, spread=0.71, normed=True, view="body", lopsided=True),
    "bends": Block(bends.bends, weight=9, spread=0.34, normed=True, lopsided=True),
    "coordination": Block(
        coordination.coordination, weight=5, spread=1.4, normed=True, view="body", lopsided=True
    ),
    "synchrony": Block(synchrony.synchrony, weight=2.5, spread=1.9, normed=True, view="body"),
    "loops": Block(loops.loops, weight=4.5, spread=3, normed=True, view="body", lopsided=True, sided=0.3),
    "rhythm": Block(rhythm.rhythm, weight=4, spread=0.67, view="body", lopsided=True),
    "pace": Block(pace.pace, weight=3, spread=0.21, lopsided=True),
    "timing": Block(pace.timing, weight=4, spread=1.1, lopsided=True),
    "side": Block(
        side.side, weight=3, spread=1.5, view="body", lopsided=True, sided=0.7, extent=lambda body: body.sided
    ),
    "hands": Block(
        extremities.hands, weight=40, spread=0.62, normed=True, view="body", extent=extremities.hand_extent
    ),
    "feet": Block(
        extremities.feet, weight=40, spread=0.62, normed=True, view="body", extent=extremities.foot_extent
    ),
    "contact": Block(partner.contact, weight=15, spread=0.1, extent=_pair),
    "approach": Block(partner.approach, weight=15, spread=0.0014, extent=_pair),
    "facing": Block(partner.facing, weight=15, spread=0.078, view="body", extent=_pair),
    "spans": Block(spans.spans, weight=5, spread=0.014, lopsided=True),
    "bearing": Block(travel.bearing, weight=5, spread=0.73, normed=True, view="body", lopsided=True),
}

# Beside ``peak`` and ``travel``, these two add nothing.
DEFAULT_BLOCKS = tuple(name for name in BLOCKS if name not in ("spans", "bearing"))
