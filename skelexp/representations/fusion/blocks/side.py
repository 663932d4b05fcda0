"""Which side of the body does the work."""

import numpy as np

from skelexp.representations.fusion.compass import UP, Floats, side_by_side, unit
from skelexp.representations.fusion.motion import Motion


def side(motion: Motion) -> Floats:
    """For each link, how much farther it ranges than its mirror image, and how much higher it points."""
    links = motion.follow(motion.body.levers)
    ranges = np.sqrt(links.var(axis=-1).sum(axis=-1)) + 1e-3
    rises = unit(links)[..., UP, :].mean(axis=-1)
    # Both level off, so that a clear case is no clearer for being a large movement.
    return side_by_side(
        np.tanh(1.5 * np.log(ranges / ranges[:, ::-1])), np.tanh(2 * (rises - rises[:, ::-1]))
    )
