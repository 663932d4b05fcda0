"""Soft histograms of directions and of numbers.

Vectors are (..., axes, steps), and codes (..., directions, steps).
"""

import functools
from itertools import product

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]

TINY = np.float32(1e-9)
UP = 1
"""The axis that points up in the body's view, as it does for Kinect."""

_GOLDEN = (5**0.5 - 1) / 2


@functools.cache
def directions(axes: int, fine: bool) -> Floats:
    """Both ways along each axis (6, or 4 in 2D), and if ``fine`` the corners between them too (14, or 8)."""
    steps = np.array(list(product((-1, 0, 1), repeat=axes)))
    used = np.abs(steps).sum(axis=1)
    kept = (used == 1) | (fine & (used == axes))
    return (steps[kept] / np.sqrt(used[kept, None])).astype(np.float32)


@functools.cache
def pairs(count: int, most: int | None = None) -> NDArray[np.intp]:
    """(2, pairs): each two of ``count`` things once, or a sample of at most ``most`` pairs."""
    every = np.array(np.triu_indices(count, 1) if count > 1 else ([0], [0]))
    if most is None or every.shape[1] <= most:
        return every
    # Steps of the golden ratio cover a list evenly, and fall in with no pattern in it.
    return every[:, np.unique((np.arange(most) * _GOLDEN % 1 * every.shape[1]).astype(int))]


def lengths(vectors: Floats) -> Floats:
    return np.sqrt(dot(vectors, vectors))[..., None, :]


def unit(vectors: Floats) -> Floats:
    return vectors / (lengths(vectors) + TINY)


def pointing(units: Floats, sharpness: float, *, fine: bool) -> Floats:
    """How nearly each unit vector points in each direction."""
    codes = directions(units.shape[-2], fine) @ units
    codes -= 1
    codes *= sharpness
    return np.exp(codes, out=codes)


def heading(changes: Floats, *, fine: bool, power: float = 1) -> Floats:
    """Each change's length, raised to ``power``, shared among the directions near it."""
    sizes = lengths(changes)
    cosines = directions(changes.shape[-2], fine) @ (changes / (sizes + TINY))
    nearness = np.square(np.maximum(cosines, 0))
    return (np.square(nearness) if fine else nearness) * sizes**power


def together(first: Floats, second: Floats) -> Floats:
    """The joint histogram of two codes, over the steps."""
    return first @ second.swapaxes(-1, -2)


def shares(histograms: Floats, power: float) -> Floats:
    """Each clip's histograms with their peaks flattened by ``power``, scaled together to length 1."""
    flat = (histograms**power).reshape(len(histograms), -1)
    # The floor keeps a clip in which nothing moves at zero.
    flat /= np.sqrt(np.square(flat).sum(axis=1, keepdims=True) + 1e-4)
    return flat.reshape(histograms.shape)


def signed_shares(sums: Floats) -> Floats:
    return np.sign(sums) * shares(np.abs(sums), 0.7)


def tempered(series: Floats, floor: float) -> Floats:
    """Halfway to equal amplitudes: a small movement counts, and one below ``floor`` stays near zero."""
    return series / np.sqrt(np.sqrt(np.square(series).mean(axis=-1, keepdims=True)) + floor)


def histogram(values: Floats, low: float, high: float, bins: int, weights: Floats | None = None) -> Floats:
    """(..., steps) -> (..., bins): the mean weight in each bin. A value is shared by the two nearest."""
    places = (values.clip(low, high) - low) * ((bins - 1) / (high - low))
    sums, codes = np.empty((*values.shape[:-1], bins), np.float32), np.empty_like(places)
    # One bin at a time and in place, which stays in the processor's cache.
    for number in range(bins):
        np.abs(np.subtract(places, number, out=codes), out=codes)
        np.maximum(np.subtract(1, codes, out=codes), 0, out=codes)
        if weights is not None:
            codes *= weights
        sums[..., number] = mean_over_steps(codes)
    return sums


def mean_over_steps(series: Floats) -> Floats:
    """As ``series.mean(axis=-1)``, which is several times slower along so short an axis."""
    clips, steps = len(series), series.shape[-1]
    return (series.reshape(clips, -1, steps) @ _equal_weights(steps)).reshape(series.shape[:-1])


@functools.lru_cache(maxsize=64)
def _equal_weights(steps: int) -> Floats:
    return np.full(steps, 1 / steps, np.float32)


def rise_and_fall(changes: Floats) -> Floats:
    """(..., steps) -> (..., 2, steps): how much a quantity grows at each step, and how much it shrinks."""
    return np.maximum(np.stack([changes, -changes], axis=-2), 0)


def dot(first: Floats, second: Floats) -> Floats:
    """(..., axes, steps) -> (..., steps)."""
    return np.einsum("...as,...as->...s", first, second)


def side_by_side(*parts: Floats) -> Floats:
    """Features of any shapes (clips, sides, ...), as (clips, sides, features)."""
    return np.concatenate([part.reshape(*part.shape[:2], -1) for part in parts], axis=2)
