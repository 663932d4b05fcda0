"""How far one part of the body moves along another, such as a hand along the trunk."""

import numpy as np

from skelexp.representations.fusion.compass import Floats, dot, rise_and_fall, shares, unit
from skelexp.representations.fusion.motion import Motion

_SWINGS = 8


def thrust(motion: Motion) -> Floats:
    movers = np.concatenate([motion.velocities[:, :, :1], motion.swings[:, :, :_SWINGS]], axis=2)
    guides = unit(motion.follow(motion.body.levers))
    along = dot(movers[:, :, :, None], guides[:, :, None])
    along = along.reshape(*along.shape[:2], -1, along.shape[-1])
    return shares(motion.in_parts(rise_and_fall(along), by_effort=0.5, bins=2), 0.5)
