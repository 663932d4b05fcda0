"""With ``features=N``: which features to keep and how much each counts, from the training clips' labels."""

from collections.abc import Sequence

import numpy as np

from skelexp.representations.base import State
from skelexp.representations.fusion.compass import Floats
from skelexp.skeleton import Array, Indices

_SIDED = 2  # of the three kinds in by_kind


def by_kind(sides: Floats) -> Floats:
    """(clips, 3, features): what a clip shares with its mirror image, how much they differ, and which way.

    The first two are the same for a left-handed and a right-handed person. The third tells "raise the left
    arm" from "raise the right". A layout without left-right pairs has no mirror image, and only the first.
    """
    if sides.shape[1] == 1:
        return sides
    difference = sides[:, 0] - sides[:, 1]
    return np.stack([sides[:, 0] + sides[:, 1], np.abs(difference), 0.7 * difference], axis=1)


def rank(clips: Sequence[Sequence[Floats]], labels: Indices, most: int) -> State:
    """Give each block the same spread, then favour the features that differ between activities.

    Each clip has an array from ``by_kind`` for each block. Two training clips end up at a mean squared
    distance of 1, so one range of gamma suits all data.
    """
    sizes = [block.size for block in clips[0]]
    sided = np.concatenate([np.indices(block.shape)[0] for block in clips[0]], axis=None) == _SIDED
    features = np.stack([np.concatenate(blocks, axis=None) for blocks in clips])
    members = (labels == np.unique(labels)[:, None]).astype(np.float32)
    counts = members.sum(axis=1)
    members /= counts[:, None]
    contrast = _side_contrast(features.compress(sided, axis=1), members)
    centre = features.mean(axis=0)
    features -= centre
    between = (counts @ np.square(members @ features)).astype(float) / len(labels)
    total = np.einsum("ij,ij->j", features, features).astype(float) / len(labels)

    # The floors leave alone what only round-off varies, and keep an order where there is one activity.
    balance = 1 / np.repeat(np.add.reduceat(total, np.cumsum(sizes) - sizes) + 1e-8, sizes)
    explained = (between / (total + 1e-12)).clip(1e-3, 1)
    explained[sided] *= contrast
    explained = explained.clip(min=1e-4)
    kept = np.sort(np.argsort(-balance * total * explained**2, kind="stable")[:most])
    weights = (balance * np.sqrt(explained / (1.1 - explained)))[kept]
    weights /= 2 * weights @ total[kept] or 1.0
    return {"kept": kept.astype(float), "centre": centre[kept].astype(float), "factor": np.sqrt(weights)}


def best(clips: Sequence[Sequence[Floats]], state: State) -> Array:
    """The features that ``rank`` kept, with their weights."""
    kept = state["kept"].astype(np.intp)
    vectors = np.array([np.concatenate(blocks, axis=None)[kept] for blocks in clips], dtype=float)
    vectors -= state["centre"]
    vectors *= state["factor"]
    return vectors


def _side_contrast(features: Floats, members: Floats) -> Floats:
    """Near 1 where one activity lies clearly to the left and another clearly to the right, else 0.

    If everyone in training waves with the right hand, the side seems to mark the wave. Trusting that
    would fail the first left-handed person.
    """
    means = members @ features
    doubt = 0.75 * np.sqrt((members @ np.square(features) - np.square(means)).clip(min=0))
    right, left = ((sign * means - doubt).max(axis=0).clip(min=0) for sign in (1, -1))
    return 4 * right * left / (np.square(right + left) + features.var(axis=0) + 1e-12)
