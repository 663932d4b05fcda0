"""Whether a clip resembles any taught activity. A classifier always names one, even for noise.

docs/predict.md says which data sets guided the weights.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from skelexp.model.profile import MOVEMENT, NOVELTY, SPEED, Profile, plain_cues
from skelexp.skeleton import Array, Indices

THRESHOLD = 0.5
"""Under this familiarity a clip gets no label."""

_FEWEST_CLIPS = 8
_LEAST_SPREAD = 0.45  # a few easy subjects understate how much the next one may differ
_SPREADS = 2.3  # below the usual fit, for a familiarity of 0.5
_SPREADS_WITHOUT_SUBJECTS = 3.0  # a new person is further off than a held-out clip of a known one


@dataclass(frozen=True)
class Resemblance:
    """What is known of some clips. Arrays are (clips, classes), but for ``cues``."""

    margins: Array
    distances: Array
    """Squared, from each activity's mean vector."""
    cues: Array
    """From ``plain_cues``."""

    def fits(self, profile: Profile, usual_lead: float) -> Array:
        """Higher for a clear win, by an activity that lies near and usually moves as much."""
        rows, winners = np.arange(len(self.margins)), self.margins.argmax(axis=1)
        second, first = np.sort(self.margins)[:, -2:].T
        usual, spread = profile.usual[winners], profile.spread[winners]
        novelty = np.log(self.distances[rows, winners] + 1e-9) - usual[:, NOVELTY]
        oddness = np.abs(self.cues[:, MOVEMENT] - usual[:, MOVEMENT]) / spread[:, MOVEMENT]
        return (first + 0.5 * (first - second)) / usual_lead - 0.8 * novelty - 0.08 * oddness


@dataclass(frozen=True)
class Familiarity:
    """Turns a fit into a number from 0 to 1."""

    cut: float
    spread: float

    @classmethod
    def fit(cls, fits: Array, *, new_people: bool) -> "Familiarity | None":
        """From held-out clips that were labelled rightly. None where they are too few."""
        if len(fits) < _FEWEST_CLIPS:
            return None
        usual = np.median(fits)
        spread = max(float(np.sqrt(np.mean(np.square(fits[fits <= usual] - usual)))), _LEAST_SPREAD)
        spreads = (_SPREADS if new_people else _SPREADS_WITHOUT_SUBJECTS) * (1 + 4 / len(fits))
        return cls(float(usual - spreads * spread), spread)

    def of(self, fits: Array) -> Array:
        # Softly bounded, so that rounding to four places keeps the order of clips far from the cut.
        above = (fits - self.cut) / self.spread
        return 0.5 + 0.5 * above / np.hypot(above, 2)


def shows_no_movement(profile: Profile, clips: Sequence[Array]) -> Indices:
    """The frozen poses, single frames and noise among cleaned clips, unless an activity is like that."""
    cues = plain_cues(clips)
    frozen = cues[:, MOVEMENT] < profile.usual[:, MOVEMENT].min() - np.log(20)
    too_fast = cues[:, SPEED] > profile.usual[:, SPEED].max() + np.log(1.5)
    noise = [fast and _unrelated_poses(clip) for fast, clip in zip(too_fast, clips, strict=True)]
    return np.flatnonzero(frozen | noise)


def _unrelated_poses(clip: Array) -> bool:
    """Whether each frame is about as far from the next as from any other, as only jitter is."""
    if len(clip) < 5:
        return False
    poses = (clip - clip.mean(axis=1, keepdims=True)).reshape(len(clip), -1)
    step = np.median(np.square(np.diff(poses, axis=0)).sum(axis=1))
    return bool(step > 1.5 * poses.var(axis=0).sum())
