"""Which way each bone points, in each part of the clip."""

import numpy as np

from skelexp.representations.fusion.compass import Floats, pointing, unit
from skelexp.representations.fusion.motion import Motion


def posture(motion: Motion) -> Floats:
    bones = pointing(unit(motion.follow(motion.body.bones)), 12, fine=True)
    return np.sqrt(motion.in_parts(bones, by_effort=1))
