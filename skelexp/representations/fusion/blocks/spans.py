"""How near and how far apart two joints get: quantiles of their distance."""

import numpy as np

from skelexp.representations.fusion.compass import Floats
from skelexp.representations.fusion.motion import Motion

_QUANTILES = np.linspace(0.02, 0.98, 5)


def spans(motion: Motion) -> Floats:
    distances = np.sort(motion.distances)
    ranks = (_QUANTILES * (distances.shape[-1] - 1)).round().astype(int)
    return np.sqrt(distances[..., ranks])
