"""Kernel ridge regression on plain arrays, on many subsets of the same rows for little more than one."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from cachetools import LRUCache
from scipy import linalg

from skelexp.classifiers.kernel import gram, kernel_blocks, pairwise
from skelexp.errors import ConfigError
from skelexp.skeleton import Array, Indices

_KEPT_BYTES = 2**30
_BLOCK = 2048


@dataclass(frozen=True)
class Regression:
    """A fitted function: kernel values against ``support``, times ``coefficients``, plus ``means``."""

    gamma: float
    support: Array
    coefficients: Array
    """(support, outputs)."""
    means: Array

    def predict(self, vectors: Array) -> Array:
        blocks = kernel_blocks("rbf", self.gamma, vectors, self.support)
        return np.concatenate([block @ self.coefficients for block in blocks]) + self.means


class KernelRidge:
    """Regression with the kernel exp(-gamma |x - y|^2). Targets are (rows, outputs), a row for each vector.

    Only the rows in ``pool`` (by default all) may train. Up to ``landmarks`` of them the solution is exact;
    past that it is Nyström's, on so many of the rows. Either way a fit on some of the pool owes
    nothing to the other rows, and never reads their targets.
    """

    def __init__(
        self, vectors: Array, *, pool: Indices | None = None, landmarks: int = 5000, reuse: bool = True
    ) -> None:
        """Without ``reuse``, no factorisation is kept for fits on other parts of the pool."""
        self._vectors, self._reuse = vectors, reuse
        self._pool = np.arange(len(vectors)) if pool is None else pool
        self._place = np.full(len(vectors), -1)
        self._place[self._pool] = np.arange(len(self._pool))
        self._exact = len(self._pool) <= landmarks
        if self._exact:
            self._basis = np.arange(len(self._pool))
            basis = vectors[self._pool]
            self._distances = pairwise("rbf", basis, basis)
        else:
            # At random, since every tenth clip of a regular data set may show one activity only.
            self._basis = np.sort(np.random.default_rng(0).permutation(len(self._pool))[:landmarks])
            basis = vectors[self._pool[self._basis]]
            self._distances = np.empty((len(self._pool), landmarks), vectors.dtype)
            for block in _blocks(np.arange(len(self._pool))):
                self._distances[block] = pairwise("rbf", vectors[self._pool[block]], basis)
        square = 8 * len(self._basis) ** 2
        room = int(np.clip(_KEPT_BYTES // square, 3, 12))
        self._kept: LRUCache[tuple[float, ...], Array] = LRUCache(room)
        self.nbytes = self._distances.nbytes + (room * square if reuse else 0)
        """The most that it comes to hold."""

    def fit(self, targets: Array, gamma: float, ridge: float, train: Indices | None = None) -> Regression:
        train = self._pool if train is None else train
        means = targets[train].mean(axis=0)
        support, (coefficients,) = self._solve(targets[train] - means, train, gamma, [ridge])
        return Regression(gamma, self._vectors[self._pool[self._basis[support]]], coefficients, means)

    def held_out(
        self, targets: Array, train: Indices, test: Indices, gamma: float, ridges: Sequence[float] | Array
    ) -> Array:
        """(ridges, test, outputs): what a fit on ``train`` gives for the rows ``test``."""
        means = targets[train].mean(axis=0)
        support, solutions = self._solve(targets[train] - means, train, gamma, ridges)
        if (self._place[test] >= 0).all():
            blocks = (self._kernel(block, support, gamma) for block in _blocks(self._place[test]))
        else:
            basis = self._vectors[self._pool[self._basis[support]]]
            blocks = (
                gram("rbf", pairwise("rbf", self._vectors[rows], basis), gamma) for rows in _blocks(test)
            )
        return np.concatenate([block @ solutions for block in blocks], axis=1) + means

    def held_out_by_group(self, targets: Array, groups: Indices, gamma: float, ridge: float) -> Array:
        """(pool, outputs): each row's outputs from a fit without its group. Two groups are the least."""
        groups = np.asarray(groups)[self._pool]
        outputs = np.empty((len(self._pool), targets.shape[1]))
        for group in np.unique(groups):
            inside = groups == group
            outputs[inside] = self.held_out(targets, self._pool[~inside], self._pool[inside], gamma, [ridge])[
                0
            ]
        return outputs

    def _kernel(self, rows: Indices, columns: Indices, gamma: float) -> Array:
        """Rows count in the pool, and columns in the basis."""
        return gram("rbf", self._distances[rows].take(columns, axis=1), gamma)

    def _solve(
        self, centred: Array, train: Indices, gamma: float, ridges: Sequence[float] | Array
    ) -> tuple[Indices, Array]:
        """The columns of the basis that are used, and their coefficients (ridges, columns, outputs)."""
        inside = self._place[train]
        if (inside < 0).any():
            raise ValueError("a training row is not in the pool")
        outside = np.setdiff1d(np.arange(len(self._pool)), inside, assume_unique=True)
        if not self._exact:
            return self._low_rank(centred, inside, outside, gamma, ridges)
        if self._reuse and len(outside) < len(inside):
            solutions = [self._downdated(centred, inside, outside, gamma, ridge) for ridge in ridges]
        else:
            kernel = self._kernel(inside, inside, gamma)
            solutions = [_solved(kernel.copy(), ridge, centred) for ridge in ridges]
        return inside, np.stack(solutions)

    def _downdated(
        self, centred: Array, inside: Indices, outside: Indices, gamma: float, ridge: float
    ) -> Array:
        """With G the inverse of the whole pool's kernel, that of a part is Gii - Gio inv(Goo) Goi."""
        if (gamma, ridge) not in self._kept:
            upper = _factor(self._kernel(self._basis, self._basis, gamma), ridge)
            upper = np.triu(linalg.lapack.dpotri(upper, overwrite_c=True)[0])
            self._kept[gamma, ridge] = upper + np.triu(upper, 1).T
        inverse = self._kept[gamma, ridge]
        padded = np.zeros((len(inverse), centred.shape[1]))
        padded[inside] = centred
        solution = inverse @ padded
        if len(outside):
            strip = inverse[outside]
            solution -= strip.T @ _solved(strip[:, outside], 0, solution[outside])
        return solution[inside]

    def _low_rank(
        self, centred: Array, inside: Indices, outside: Indices, gamma: float, ridges: Sequence[float] | Array
    ) -> tuple[Indices, Array]:
        """Solves (K'K + ridge Kbb) x = K'y, where K is (training rows, the landmarks among them)."""
        used = np.flatnonzero(np.isin(self._basis, inside))
        if not len(used):
            raise ConfigError("no landmark is among the training clips of a fold; raise svm.landmarks")
        if self._reuse and len(outside) < len(inside):
            if (gamma,) not in self._kept:
                self._kept[gamma,] = self._squared(
                    np.arange(len(self._pool)), np.arange(len(self._basis)), gamma
                )
            normal = self._kept[gamma,][np.ix_(used, used)]
            normal -= self._squared(outside, used, gamma)
        else:
            normal = self._squared(inside, used, gamma)
        right = np.zeros((len(used), centred.shape[1]))
        for block in _blocks(np.arange(len(inside))):
            right += self._kernel(inside[block], used, gamma).T @ centred[block]
        among = self._kernel(self._basis[used], used, gamma)
        round_off = 1e-13 * normal.trace()  # two landmarks may be the same
        return used, np.stack([_solved(normal + ridge * among, round_off, right) for ridge in ridges])

    def _squared(self, rows: Indices, columns: Indices, gamma: float) -> Array:
        total = np.zeros((len(columns), len(columns)))
        for block in _blocks(rows):
            kernel = self._kernel(block, columns, gamma)
            total += kernel.T @ kernel
        return total


def _blocks(rows: Indices) -> Iterator[Indices]:
    return (rows[start : start + _BLOCK] for start in range(0, len(rows), _BLOCK))


def _factor(matrix: Array, ridge: float) -> Array:
    """Cholesky's upper factor of a symmetric matrix plus the ridge. The matrix is overwritten."""
    matrix[np.diag_indices_from(matrix)] += ridge
    try:
        return linalg.cho_factor(matrix.T, overwrite_a=True, check_finite=False)[0]
    except linalg.LinAlgError:
        raise ConfigError(
            "svm.ridge is too small for these clips: round-off would decide. Raise it"
        ) from None


def _solved(matrix: Array, ridge: float, right: Array) -> Array:
    return linalg.cho_solve((_factor(matrix, ridge), False), right, check_finite=False)
