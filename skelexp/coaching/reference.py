"""What good attempts' angles are like, and where an attempt departs from them.

People differ in many angles at once and all through an attempt, while a fault is in one joint for a while.
So a departure is weighed against how good attempts vary together, by generalised least squares.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from skelexp.coaching.alignment import STEPS, at_steps, matched_steps
from skelexp.skeleton import Array, Indices
from skelexp.skeleton.losses import Mask
from skelexp.skeleton.view import mean_of_known

_THIRD = STEPS // 3
SPANS = [(start, start + _THIRD) for start in range(0, STEPS - _THIRD + 1, _THIRD // 2)] + [(0, STEPS)]
"""The steps in which a difference is looked for: thirds that overlap by half, and the whole."""

_JITTER = 0.7  # degrees; no tracker is trusted further
_LEAST_SPREAD = 2.0  # degrees
_OWN_SHARE = 0.2  # of the covariance is the attempts' own; the rest has one course in time for all angles
_NOTABLE = 17  # degrees; a smaller departure must be the clearer to stand out
_QUIET = 0.83  # the share of new people's good attempts in which nothing should stand out
_LEAST_LIMIT = 2.0


class Departures(NamedTuple):
    """Each is (attempts, spans, angles), and positive where the angle is larger than usual."""

    clarity: Array
    """In standard errors, less for a few degrees."""
    degrees: Array
    """What the rest of the attempt does not account for."""
    plain: Array
    """The mean difference in degrees."""


class Expected(NamedTuple):
    """Good attempts on the clock and the side of each of some attempts."""

    curves: Array
    steps: Array
    """(attempts, steps): the good attempts' step for each of the attempt's."""
    columns: Indices
    """(attempts, angles): the good attempts' angle for each of the attempt's."""


@dataclass(frozen=True)
class Reference:
    usual: Array
    """(steps, angles): the mean good attempt."""
    spread: Array
    """(steps, angles): their spread about it, as a standard deviation that shrugs off a glitch."""
    other_side: Indices
    """The angles with left and right swapped, if good attempts were done on either side."""
    precision: Array
    """The inverse covariance of good attempts' differences, over steps x angles."""
    limit: float
    """A clearer departure than this stands out."""

    @classmethod
    def fit(
        cls, curves: Array, good: Mask, folds: Sequence[Indices], mirrored: Indices
    ) -> tuple["Reference", Departures]:
        """Also each attempt's departures, with the covariance of the other folds."""
        models, plain = curves[good], np.arange(len(mirrored))
        draft = cls(mean_of_known(models, np.nan), np.empty(0), mirrored, np.empty(0), 0)
        for _ in range(2):
            columns = draft.expected(models).columns
            one_sided = _in_order(models, columns)
            draft = replace(draft, usual=mean_of_known(one_sided, np.nan))
        in_step = at_steps(one_sided, matched_steps(np.broadcast_to(draft.usual, models.shape), one_sided))
        usual = mean_of_known(in_step, np.nan)
        spread = np.hypot(1.25 * mean_of_known(np.abs(in_step - usual)), _LEAST_SPREAD)
        draft = replace(
            draft, usual=usual, spread=spread, other_side=mirrored if (columns != plain).any() else plain
        )
        differences, columns = draft._differences(curves)
        precision = _precision(differences[good])
        departures = np.array(_departures(differences, precision, columns))
        for fold in folds:
            if len(others := np.setdiff1d(np.flatnonzero(good), fold)) > 1:
                shift = differences[others].mean(axis=0)
                own = _precision(differences[others] - shift)
                departures[:, fold] = _departures(differences[fold] - shift, own, columns[fold])
        limit = max(float(np.quantile(np.abs(departures[0, good]).max(axis=(1, 2)), _QUIET)), _LEAST_LIMIT)
        return replace(draft, precision=precision, limit=limit), Departures(*departures)

    def expected(self, curves: Array) -> Expected:
        sides: list[Expected] = []
        for columns in np.arange(len(self.other_side)), self.other_side:
            if not sides or (columns != sides[0].columns[0]).any():
                usual = np.broadcast_to(self.usual[:, columns], curves.shape)
                steps = matched_steps(curves, usual)
                sides.append(Expected(at_steps(usual, steps), steps, np.tile(columns, (len(curves), 1))))
        misfits = [np.nansum(np.abs(curves - side.curves), axis=(1, 2)) for side in sides]
        swapped = misfits[-1] < 0.9 * misfits[0]
        for own, other in zip(sides[0], sides[-1], strict=True):
            own[swapped] = other[swapped]
        return sides[0]

    def departures(self, curves: Array) -> Departures:
        differences, columns = self._differences(curves)
        return _departures(differences, self.precision, columns)

    def _differences(self, curves: Array) -> tuple[Array, Indices]:
        """On the good attempts' side. An angle that is not seen differs nowhere."""
        expected = self.expected(curves)
        return _in_order(np.nan_to_num(curves - expected.curves), expected.columns), expected.columns


def _in_order(values: Array, columns: Indices) -> Array:
    return np.take_along_axis(values, columns[:, None], axis=2)


def _departures(differences: Array, precision: Array, columns: Indices) -> Departures:
    attempts, _, angles = differences.shape
    spans = np.array([[start <= step < end for step in range(STEPS)] for start, end in SPANS], float)
    weighed = (differences.reshape(attempts, -1) @ precision).reshape(differences.shape)
    own = np.einsum("sata->ast", precision.reshape(STEPS, angles, STEPS, angles))
    errors = 1 / np.sqrt(((spans @ own) * spans).sum(axis=-1)).T
    sizes = spans @ weighed * errors
    # A joint that the tracker follows badly in this attempt is rough throughout, and is trusted less.
    energy = (differences * weighed).sum(axis=1, keepdims=True)
    rest = (energy - sizes**2).clip(0) + 0.3 * (energy.sum(axis=2, keepdims=True) - sizes**2).clip(0) / angles
    degrees = sizes * errors
    clarity = sizes / np.sqrt((rest + 20) / STEPS) * np.square(degrees / _NOTABLE).clip(max=1)
    plain = spans @ differences / spans.sum(axis=1, keepdims=True)
    return Departures(*(_in_order(each, columns) for each in (clarity, degrees, plain)))


def _precision(differences: Array) -> Array:
    attempts, _, angles = differences.shape
    scales = np.hypot(np.sqrt(np.square(differences).mean(axis=(0, 1))), _LEAST_SPREAD)
    in_rows = (differences / scales).swapaxes(1, 2).reshape(-1, STEPS)
    in_time = in_rows.T @ in_rows / len(in_rows)
    # A few attempts cannot show how smoothly people vary.
    lags = np.subtract.outer(np.arange(STEPS), np.arange(STEPS))
    in_time += (0.5 + 0.5 * np.exp(-np.square(lags / _THIRD))) * 4 / attempts
    poses, flat = differences.reshape(-1, angles), differences.reshape(attempts, -1)
    shared = np.kron(in_time, 0.85 * poses.T @ poses / len(poses) + 0.15 * np.diag(scales**2))
    covariance = _OWN_SHARE * flat.T @ flat / attempts + (1 - _OWN_SHARE) * shared
    covariance[np.diag_indices_from(covariance)] += _JITTER**2
    return np.linalg.inv(covariance)
