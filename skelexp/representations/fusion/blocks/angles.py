"""The angles between two links of the body. They are the same from any side, and for a body of any build."""

import numpy as np

from skelexp.representations.fusion.compass import Floats, dot, histogram, pairs, side_by_side, unit
from skelexp.representations.fusion.motion import Motion


def angles(motion: Motion) -> Floats:
    body = motion.body
    groups = (body.limbs, 90), (body.bones, 66), (body.spans, 44)
    return side_by_side(*(angle_histograms(motion.glimpse(rows), most) for rows, most in groups))


def angle_histograms(links: Floats, most: int) -> Floats:
    """For at most ``most`` pairs of the links, the share of the time that they spend at each angle."""
    return np.sqrt(histogram(cosines(links, most), -1, 1, 7))


def cosines(links: Floats, most: int) -> Floats:
    """(clips, sides, links, axes, steps) -> (clips, sides, pairs, steps)."""
    units, (first, second) = unit(links), pairs(links.shape[2], most)
    return dot(units[:, :, first], units[:, :, second])
