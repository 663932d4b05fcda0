"""What one of two people does to the other. Each of the two takes the first place in turn."""

import numpy as np

from skelexp.representations.fusion.compass import (
    Floats,
    dot,
    histogram,
    lengths,
    pointing,
    rise_and_fall,
    unit,
)
from skelexp.representations.fusion.motion import Motion, change


def contact(motion: Motion) -> Floats:
    """The share of the time at each distance, between each of one's ends and each of the other's."""
    return np.sqrt(histogram(np.sqrt(lengths(_gaps(motion))[..., 0, :]), 0.1, 1, 10))


def approach(motion: Motion) -> Floats:
    """How far each of one's ends moves toward each of the other's, and away, in each part of the clip."""
    own = change(motion.follow(motion.body.ends))[:, :, :, None]
    toward = dot(own, unit(_gaps(motion)))
    toward = toward.reshape(*toward.shape[:2], -1, toward.shape[-1])
    return np.sqrt(motion.in_parts(rise_and_fall(toward), by_effort=0.5))


def facing(motion: Motion) -> Floats:
    """In which direction the other's ends lie, in each part of the clip."""
    gaps = motion.follow_partner(motion.body.ends) - motion.follow(motion.body.root)
    return np.sqrt(motion.in_parts(pointing(unit(gaps), 5, fine=True), by_effort=0.5))


def _gaps(motion: Motion) -> Floats:
    """(clips, sides, own ends, the other's ends, axes, steps)."""
    ends = motion.body.ends
    return motion.follow_partner(ends)[:, :, None] - motion.follow(ends)[:, :, :, None]
