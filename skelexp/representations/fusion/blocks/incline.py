"""How steeply each link rises or hangs, whichever way the person faces."""

import numpy as np

from skelexp.representations.fusion.compass import UP, Floats, histogram, unit
from skelexp.representations.fusion.motion import Motion


def incline(motion: Motion) -> Floats:
    links = motion.glimpse(motion.body.levers_and_limbs)
    from_upright = np.arccos(unit(links)[..., UP, :].clip(-1, 1))
    return np.sqrt(histogram(from_upright, 0, np.pi, 10))
