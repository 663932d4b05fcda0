"""How far each joint goes in each direction, in each part of the clip: HOD with soft bins."""

from skelexp.representations.fusion.compass import Floats, heading, shares
from skelexp.representations.fusion.motion import Motion

_POWER = 0.3


def travel(motion: Motion) -> Floats:
    """In body sizes, which tells a walk from a sway."""
    return _histograms(motion) ** _POWER


def bearing(motion: Motion) -> Floats:
    """As shares of the clip's movement, so that a small gesture matches a large one."""
    return shares(_histograms(motion), _POWER)


def _histograms(motion: Motion) -> Floats:
    return motion.in_parts(heading(motion.velocities, fine=True), by_effort=0.5)
