"""What good attempts' angles are like, and where an attempt departs from them.

People differ in many angles at once and all through an attempt, while a fault is in one joint for a while.
So a departure is weighed against how good attempts vary together, by generalised least squares.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from skelexp.coaching.alignment import STEPS, aligned
from skelexp.skeleton import Array, Indices
from skelexp.skeleton.view import mean_of_known

_THIRD = STEPS // 3
SPANS = [(start, start + _THIRD) for start in range(0, STEPS - _THIRD + 1, _THIRD // 2)] + [(0, STEPS)]
"""The steps in which a difference is looked for: thirds that overlap by half, and the whole."""

_JITTER = 2.0  # degrees; no tracker is trusted further
_OWN_SHARE = 0.3  # of the covariance is the attempts' own; the rest is the same at all times for all angles
_QUIET = 0.9  # the share of new people's good attempts in which nothing should stand out
_LEAST_LIMIT = 3.0


@dataclass(frozen=True)
class Reference:
    usual: Array
    """(steps, angles): the mean good attempt."""
    spread: Array
    """(steps, angles): their standard deviation about it."""
    filters: Array
    """(spans x angles, steps x angles): from an attempt's differences to each span's, in standard errors."""
    errors: Array
    """(spans, angles): a standard error, in degrees."""
    limit: float
    """A departure of more standard errors than this stands out."""

    @classmethod
    def fit(cls, curves: Array, good: Array, folds: Sequence[Indices]) -> tuple["Reference", Array]:
        """Also each attempt's departures, as they would be had its fold been left out."""
        usual = mean_of_known(curves[good], np.nan)
        in_step = aligned(np.broadcast_to(usual, curves[good].shape), curves[good])
        usual = mean_of_known(in_step, np.nan)
        spread = np.hypot(np.sqrt(mean_of_known(np.square(in_step - usual))), _JITTER)
        differences = np.nan_to_num(curves - aligned(curves, np.broadcast_to(usual, curves.shape)))
        filters, errors = _filters(differences[good])
        sizes = _departures(differences, filters) * errors
        for fold in folds:
            others = np.setdiff1d(np.flatnonzero(good), fold)
            if len(others) > 1:
                shift = differences[others].mean(axis=0)
                own_filters, own_errors = _filters(differences[others] - shift)
                sizes[fold] = _departures(differences[fold] - shift, own_filters) * own_errors
        # New people stray further than those who were fitted.
        seen = np.sqrt(np.square(sizes[good]).mean(axis=0))
        honest = np.maximum(errors, np.sqrt(seen * errors * np.mean(seen / errors)))
        departures = sizes / honest
        limit = max(float(np.quantile(np.abs(departures[good]).max(axis=(1, 2)), _QUIET)), _LEAST_LIMIT)
        filters = (filters * (errors / honest).reshape(-1, 1)).astype(np.float32)
        return cls(usual, spread, filters, honest, limit), departures

    def departures(self, curves: Array) -> Array:
        """(attempts, spans, angles), in standard errors. An angle that is not seen departs nowhere."""
        expected = aligned(curves, np.broadcast_to(self.usual, curves.shape))
        return _departures(np.nan_to_num(curves - expected), self.filters)


def _departures(differences: Array, filters: Array) -> Array:
    attempts, _, angles = differences.shape
    return (differences.reshape(attempts, -1) @ filters.T).reshape(attempts, len(SPANS), angles)


def _filters(differences: Array) -> tuple[Array, Array]:
    attempts, _, angles = differences.shape
    scales = np.hypot(np.sqrt(np.square(differences).mean(axis=(0, 1))), _JITTER)
    units, flat = differences / scales, differences.reshape(attempts, -1)
    in_time = np.einsum("nsa,nta->st", units, units) / (attempts * angles)
    # A few attempts cannot show how smoothly people vary.
    lags = np.subtract.outer(np.arange(STEPS), np.arange(STEPS))
    in_time += (0.5 + 0.5 * np.exp(-np.square(lags / _THIRD))) * 4 / attempts
    among_angles = np.einsum("nsa,nsb->ab", differences, differences) / (attempts * STEPS)
    shared = np.kron(in_time, 0.85 * among_angles + 0.15 * np.diag(scales**2))
    covariance = _OWN_SHARE * flat.T @ flat / attempts + (1 - _OWN_SHARE) * shared
    covariance[np.diag_indices_from(covariance)] += _JITTER**2
    steps = np.arange(STEPS)
    shapes = np.kron([(start <= steps) & (steps < end) for start, end in SPANS], np.eye(angles))
    weights = np.linalg.solve(covariance, shapes.T).T
    errors = 1 / np.sqrt((weights * shapes).sum(axis=1))
    return weights * errors[:, None], errors.reshape(len(SPANS), angles)
