"""What each activity's clips are usually like. An SVM always names an activity; this tells when none fits."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from skelexp.classifiers.kernel import pairwise, squared_norms
from skelexp.skeleton import Array, Indices

CUES = ("frames", "movement", "speed", "novelty")
FRAMES, MOVEMENT, SPEED, NOVELTY = range(len(CUES))

# A few clips understate how much people differ.
_LEAST_SPREAD = np.array([0.25, 0.25, 0.25, 0.1])


@dataclass(frozen=True)
class Profile:
    """Rows follow ``Model.classes``. Each of the ``CUES`` is taken as its logarithm."""

    centres: Array
    """(classes, features): mean scaled vectors. Novelty is the squared distance from one."""
    usual: Array
    """(classes, cues)."""
    spread: Array
    """(classes, cues)."""

    @classmethod
    def fit(cls, cues: Array, scaled: Array, members: Array, distances: Array) -> "Profile":
        """``members`` is (classes, clips), 1 or 0. ``distances`` come from ``held_out_distances``."""
        column = members.argmax(axis=0)
        sums, counts = members @ scaled, members.sum(axis=1, keepdims=True)
        cues = np.column_stack([cues, _log(distances[np.arange(len(column)), column])])
        usual = np.array([np.median(cues[row > 0], axis=0) for row in members])
        # The mean deviation shrugs off a mislabelled clip; times 1.25 it is a normal's standard deviation.
        deviations = 1.25 * np.abs(cues - usual[column])
        spread = np.hypot(members @ deviations / counts, deviations.mean(axis=0)) / np.sqrt(2)
        return cls(sums / counts, usual, np.maximum(spread, _LEAST_SPREAD))

    def oddness(self, clips: Sequence[Array]) -> Array:
        """(clips, classes): the squared distance, in spreads, of the cues that need no features."""
        cues = plain_cues(clips)[:, None]
        return np.square((cues - self.usual[:, :-1]) / self.spread[:, :-1]).sum(axis=-1)

    def distances(self, scaled: Array) -> Array:
        return pairwise("rbf", scaled, self.centres)

    def novelty(self, scaled: Array) -> Array:
        """(clips, classes): in spreads above the usual."""
        return (_log(self.distances(scaled)) - self.usual[:, -1]) / self.spread[:, -1]


def held_out_distances(scaled: Array, members: Array, folds: Sequence[Indices]) -> Array:
    """(clips, classes): squared distances from the mean vectors that each clip's own fold is left out of."""
    sums, counts = members @ scaled, members.sum(axis=1, keepdims=True)
    distances = np.empty(members.shape[::-1])
    for fold in folds:
        own, vectors = members[:, fold], scaled[fold]
        others = (sums - own @ vectors) / np.maximum(counts - own.sum(axis=1, keepdims=True), 1)
        distances[fold] = pairwise("rbf", vectors, others)
    return distances


def plain_cues(clips: Sequence[Array]) -> Array:
    """(clips, 3): the cues that need no features."""
    return _log([_plain_cues(clip) for clip in clips])


def _log(values: ArrayLike) -> Array:
    return np.log(np.add(values, 1e-9))


def _plain_cues(clip: Array) -> tuple[int, float, float]:
    """Movement is the joints' distance from their mean places, and speed their median step."""
    frames, joints = clip.shape[:2]
    flat = clip.reshape(frames, -1)
    away, steps = (flat - flat.mean(axis=0)).ravel(), flat[1:] - flat[:-1]
    step = np.sort(squared_norms(steps))[frames // 2 - 1] if frames > 1 else 0
    return frames, np.sqrt(away @ away / frames / joints), np.sqrt(step / joints)
