"""How fast the joints move, and when."""

import numpy as np

from skelexp.representations.fusion.compass import Floats, histogram, lengths
from skelexp.representations.fusion.motion import Motion


def pace(motion: Motion) -> Floats:
    """The share of the time at each speed, from 0.01 to 2 body sizes a second."""
    steps = lengths(np.concatenate([motion.velocities, motion.swings], axis=2))[..., 0, :]
    speeds = steps * motion.steps_per_second[:, None, None, None]
    return np.sqrt(histogram(np.log(speeds + 1e-4), -5, 0.5, 7))


def timing(motion: Motion) -> Floats:
    """Each joint's speed in six equal parts of the clip, against its usual speed."""
    levels = np.log(motion.in_parts(lengths(motion.velocities), by_effort=0, bins=6) + 1e-3)
    return levels - levels.mean(axis=-1, keepdims=True)
