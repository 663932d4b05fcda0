"""From the blocks' features to one vector, by constants alone: nothing here depends on another clip."""

import functools
from collections.abc import Sequence

import numpy as np

from skelexp.representations.fusion.blocks import Block
from skelexp.representations.fusion.body import Body
from skelexp.representations.fusion.compass import Floats

MOST_FEATURES = 11_000


def joined(blocks: Sequence[Block], features: Sequence[Floats], body: Body) -> Floats:
    """(clips, features). Clips of different activities lie at a squared distance of about 1."""
    weights = np.array([block.weight * block.extent(body) for block in blocks])
    parts = []
    for block, sides, share in zip(blocks, features, (weights / weights.sum()).tolist(), strict=True):
        part = folded(either_hand(block, sides), max(int(share * MOST_FEATURES), 1))
        spread = block.spread if block.normed else block.spread * sides.shape[2]
        parts.append(part * (share / spread) ** 0.5)
    return np.hstack(parts)


def either_order(features: Floats) -> Floats:
    """Of two people who follow each other along the first axis: what they share, and how much they differ."""
    first, second = features[::2], features[1::2]
    return 0.6 * np.concatenate([first + second, np.abs(first - second)], axis=2)


def either_hand(block: Block, sides: Floats) -> Floats:
    """What a clip shares with its mirror image and, if the block asks, how much they differ and which way."""
    if sides.shape[1] == 1:
        return 2**0.5 * sides[:, 0]
    kinds, difference = [sides[:, 0] + sides[:, 1]], sides[:, 0] - sides[:, 1]
    if block.lopsided:
        kinds.append(np.abs(difference))
    if block.sided:
        kinds.append(block.sided * difference)
    return np.hstack(kinds)


def folded(features: Floats, width: int) -> Floats:
    """At most ``width`` columns, each a sum of features with random signs, which nearly keeps distances."""
    clips, count = features.shape
    if count <= width:
        return features
    layers = np.zeros((clips, -(-count // width) * width), np.float32)
    np.multiply(features, _signs(count), out=layers[:, :count])
    return layers.reshape(clips, -1, width).sum(axis=1)


@functools.lru_cache(maxsize=64)
def _signs(count: int) -> Floats:
    # Saved models depend on these, and NumPy promises a fixed stream for RandomState only.
    return np.random.RandomState(0).choice([-1, 1], count).astype(np.float32)
