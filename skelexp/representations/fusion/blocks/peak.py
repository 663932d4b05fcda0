"""The pose at the height of the action, when it is least like the poses that start and end the clip."""

import numpy as np

from skelexp.representations.fusion.blocks.angles import cosines
from skelexp.representations.fusion.compass import UP, Floats, histogram, side_by_side
from skelexp.representations.fusion.motion import Motion

_END_STEPS = 4
_ANGLES = 60


def peak(motion: Motion) -> Floats:
    """Each joint's height over the lowest one, and the angles between links."""
    distances = motion.distances
    at_ends = (distances[..., :_END_STEPS] + distances[..., -_END_STEPS:]).mean(axis=-1, keepdims=True) / 2
    weights = np.square(np.square(distances - at_ends).sum(axis=(1, 2), keepdims=True)) + 1e-12
    weights = weights[..., ::2] + weights[..., 1::2]
    weights /= weights.mean(axis=-1, keepdims=True)
    heights = motion.glimpse(motion.body.joints)[..., UP, :]
    heights = heights - heights.min(axis=2, keepdims=True)
    angles = cosines(motion.glimpse(motion.body.levers_and_limbs), _ANGLES)
    return side_by_side(
        2 * np.sqrt(histogram(heights, 0, 0.55, 10, weights)),  # doubled, as they are far fewer
        np.sqrt(histogram(angles, -1, 1, 6, weights)),
    )
