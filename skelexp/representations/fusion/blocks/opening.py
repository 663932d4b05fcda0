"""When two joints draw apart, and when they close in."""

from skelexp.representations.fusion.compass import Floats, rise_and_fall, shares
from skelexp.representations.fusion.motion import Motion, change


def opening(motion: Motion) -> Floats:
    return growth(motion, motion.distances)


def growth(motion: Motion, quantities: Floats) -> Floats:
    """How far each of (clips, sides, quantities, steps) rises and falls in each part of the clip."""
    return shares(motion.in_parts(rise_and_fall(change(quantities)), by_effort=0.5), 0.5)
