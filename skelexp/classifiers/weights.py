"""Activities with unequal numbers of clips."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np

from skelexp.classifiers.grid import Positive
from skelexp.skeleton import Array, Indices

ClassWeight = Literal["auto", "balanced"] | Sequence[Positive] | None


def is_unbalanced(labels: Indices) -> bool:
    """Whether one activity has at least twice the clips of another."""
    counts = np.unique(labels, return_counts=True)[1]
    return bool(counts.max() >= 2 * counts.min())


def class_weights(setting: Any, classes: Indices, counts: Indices, activities: Indices) -> Array:
    """A factor for each of ``classes``, which have ``counts`` clips. A list follows ``activities``."""
    if setting == "balanced":
        return counts.mean() / counts
    if isinstance(setting, list | tuple):
        return np.array(setting, dtype=float)[np.searchsorted(activities, classes)]
    return np.ones(len(classes))


def rarity(counts: Indices) -> Array:
    """Under ``balanced``, the factor on each class's output, which is 1 for its own clips and 0 for others.

    Weights on the training clips are not enough: where all of them can be fitted, weights change nothing,
    and new clips of a rare class still fall short of 1. docs/method.md says how the power was chosen.
    """
    return np.sqrt(counts.mean() / counts)


def weights_in_words(setting: Any) -> str:
    if setting == "balanced":
        return " Rare activities are weighted up, so that each activity counts alike."
    if isinstance(setting, list | tuple):
        return f" The activities have the weights {', '.join(f'{weight:g}' for weight in setting)}."
    return ""
