"""Which way one part of the body moves while another moves which way."""

from skelexp.representations.fusion.compass import Floats, heading, pairs, shares, together
from skelexp.representations.fusion.motion import Motion, change


def coordination(motion: Motion) -> Floats:
    codes = heading(change(motion.follow(motion.body.ends)), fine=False, power=0.5)
    codes = codes.reshape(*codes.shape[:2], -1, codes.shape[-1])
    first, second = pairs(codes.shape[2])
    return shares(together(codes, codes)[..., first, second], 0.5)
