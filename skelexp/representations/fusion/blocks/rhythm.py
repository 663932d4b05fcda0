"""Whether a link trembles, swings or drifts: the shape of its spectrum, whatever the amplitude."""

import numpy as np

from skelexp.representations.fusion.compass import Floats, lengths, mean_over_steps
from skelexp.representations.fusion.motion import Motion
from skelexp.representations.fusion.poses import STEPS

_BLURS = (0.012, 0.025, 0.06, 0.15, 0.4)  # as shares of a clip or piece
_NOISE = 3e-4  # of the body size: about a millimetre


def _band_filters() -> Floats:
    """(steps, bands x steps): differences between ever stronger blurs of a clip whose ends are held."""
    times = np.arange(-2 * STEPS, 3 * STEPS)
    held = times.clip(0, STEPS - 1) == np.arange(STEPS)[:, None]
    bells = np.exp(
        -0.5 * np.square((times[:, None] - np.arange(STEPS)) / np.reshape(_BLURS, (-1, 1, 1)) / STEPS)
    )
    blurs = [np.eye(STEPS), *(held @ bells / bells.sum(axis=1, keepdims=True))]
    return np.hstack(list(np.diff(blurs, axis=0))).astype(np.float32)


_FILTERS = _band_filters()


def rhythm(motion: Motion) -> Floats:
    links = motion.follow(motion.body.limbs)
    bands = (links.reshape(*links.shape[:2], -1, STEPS) @ _FILTERS).reshape(*links.shape[:-1], -1)
    # Along each axis, and whatever the direction.
    swings = np.concatenate([_by_band(np.abs(bands)), _by_band(lengths(bands))], axis=-2)
    levels = np.log(swings + _NOISE)
    return levels - levels.mean(axis=-1, keepdims=True)


def _by_band(sizes: Floats) -> Floats:
    """(..., pieces x bands x steps) -> (..., bands)."""
    return mean_over_steps(sizes.reshape(*sizes.shape[:-1], -1, len(_BLURS), STEPS)).mean(axis=-2)
