"""Whether a gap between two runs is more than noise.

Clips of one person are alike, so the independent unit is the subject, not the clip.
"""

from collections.abc import Sequence

import numpy as np

from skelexp.skeleton import Array


def paired_p_value(first: Sequence[int], second: Sequence[int]) -> float:
    """The exact two-sided sign-flip test on each subject's number of correct clips."""
    gaps = np.subtract(first, second)
    # The distribution of the summed gaps, were each subject as likely to favour one run as the other.
    chances = np.ones(1)
    for gap in np.abs(gaps):
        chances = (np.pad(chances, (2 * gap, 0)) + np.pad(chances, (0, 2 * gap))) / 2
    sums = np.arange(len(chances)) - np.abs(gaps).sum()
    return float(chances[np.abs(sums) >= abs(gaps.sum())].sum())


def fewest_subjects(comparisons: int, level: float) -> int:
    """With fewer, even a gap in which every subject agrees stays above ``level`` after Holm's adjustment."""
    subjects = 1
    while comparisons * 2 ** (1 - subjects) >= level:
        subjects += 1
    return subjects


def holm(p_values: Sequence[float]) -> Array:
    """P-values adjusted for there being several: the smallest of n counts n times, the next n - 1 times."""
    order = np.argsort(p_values)
    multiplied = np.take(p_values, order) * np.arange(len(order), 0, -1)
    return np.maximum.accumulate(multiplied).clip(max=1)[np.argsort(order)]
