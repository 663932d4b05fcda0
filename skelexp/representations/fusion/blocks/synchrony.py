"""Which distances and heights change together, and which against each other."""

import numpy as np

from skelexp.representations.fusion.compass import UP, Floats, pairs, signed_shares, tempered, together
from skelexp.representations.fusion.motion import Motion, change


def synchrony(motion: Motion) -> Floats:
    heights = motion.follow(motion.body.ends)[..., UP, :]
    changes = tempered(change(np.concatenate([motion.distances[:, :, ::2], heights], axis=2)), 1e-4)
    first, second = pairs(changes.shape[2])
    return signed_shares(together(changes, changes)[..., first, second])
