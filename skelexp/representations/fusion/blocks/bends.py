"""Whether a joint keeps its course, veers or comes back: its velocity against its velocity a while later."""

import numpy as np

from skelexp.representations.fusion.compass import Floats, dot, histogram, lengths, shares, side_by_side, unit
from skelexp.representations.fusion.motion import Motion

_LAGS = (2, 5, 12)  # in steps


def bends(motion: Motion) -> Floats:
    velocities = np.concatenate([motion.velocities, motion.swings], axis=2)
    courses, weights = unit(velocities), np.sqrt(np.sqrt(lengths(velocities)[..., 0, :]))
    by_lag = [
        histogram(
            dot(courses[..., lag:], courses[..., :-lag]), -1, 1, 5, weights[..., lag:] * weights[..., :-lag]
        )
        for lag in _LAGS
    ]
    return shares(side_by_side(*by_lag), 0.5)
