"""The angles between two links of the body. They are the same from any side, and for a body of any build."""

import functools

import numpy as np
from numpy.typing import NDArray

from skelexp.representations.fusion.compass import Floats, dot, histogram, side_by_side, unit
from skelexp.representations.fusion.motion import Motion

_GOLDEN = (5**0.5 - 1) / 2


def angles(motion: Motion) -> Floats:
    body = motion.body
    groups = (body.limbs, 90), (body.bones, 66), (body.spans, 44)
    return side_by_side(*(angle_histograms(motion.follow(rows), most) for rows, most in groups))


def angle_histograms(links: Floats, most: int) -> Floats:
    """For at most ``most`` pairs of the links, the share of the time that they spend at each angle."""
    # A pose changes little from one step to the next, so every second one will do.
    return np.sqrt(histogram(cosines(links[..., ::2], most), -1, 1, 7))


def cosines(links: Floats, most: int) -> Floats:
    """(clips, sides, links, axes, steps) -> (clips, sides, pairs, steps)."""
    units, (first, second) = unit(links), _pairs(links.shape[2], most)
    return dot(units[:, :, first], units[:, :, second])


@functools.cache
def _pairs(links: int, most: int) -> NDArray[np.intp]:
    """(2, pairs). Steps of the golden ratio cover a list evenly, and fall in with no pattern in it."""
    pairs = np.array(np.triu_indices(links, min(1, links - 1)))
    if pairs.shape[1] <= most:
        return pairs
    return pairs[:, np.unique((np.arange(most) * _GOLDEN % 1 * pairs.shape[1]).astype(int))]
