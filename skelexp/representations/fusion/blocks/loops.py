"""Which of two coordinates leads the other: the signed area that they sweep out together."""

import numpy as np

from skelexp.representations.fusion.compass import Floats, pairs, signed_shares, tempered, together
from skelexp.representations.fusion.motion import Motion, change


def loops(motion: Motion) -> Floats:
    root = motion.body.root
    paths = motion.follow(np.vstack([root, motion.body.ends[1:] - root]))
    paths = paths.reshape(*paths.shape[:2], -1, paths.shape[-1])
    paths = tempered(paths - paths.mean(axis=-1, keepdims=True), 1e-3)
    swept = together(paths, change(paths))
    first, second = pairs(paths.shape[2])
    return signed_shares(swept[..., first, second] - swept[..., second, first])
