"""The shape of a hand or a foot, which the other blocks take for one point. None of it depends on size."""

from skelexp.representations.fusion.blocks.angles import angle_histograms, cosines
from skelexp.representations.fusion.blocks.opening import growth
from skelexp.representations.fusion.body import Body
from skelexp.representations.fusion.compass import Floats, pointing, shares, side_by_side, unit
from skelexp.representations.fusion.motion import Motion
from skelexp.skeleton import Array

_MOST_PAIRS = 100
_BONES_OF_A_HAND = 20


def hand_extent(body: Body) -> float:
    """1 for a hand with all its fingers. The first row is the forearm, which does not count."""
    return min(len(body.hand[1:]) / _BONES_OF_A_HAND, 1)


def foot_extent(body: Body) -> float:
    return min(len(body.foot[1:]) / _BONES_OF_A_HAND, 1)


def hands(motion: Motion) -> Floats:
    return _shape(motion, motion.body.hand)


def feet(motion: Motion) -> Floats:
    return _shape(motion, motion.body.foot)


def _shape(motion: Motion, rows: Array) -> Floats:
    """The angles between the links, when those open and close, and which way each link points."""
    links = motion.follow(rows)
    held = angle_histograms(motion.glimpse(rows), _MOST_PAIRS)
    bending = growth(motion, cosines(links, _MOST_PAIRS // 2))
    directions = motion.in_parts(pointing(unit(links), 4, fine=False), by_effort=0.5)
    return shares(side_by_side(shares(held, 1), 0.5 * bending, 0.5 * shares(directions, 0.5)), 1)
