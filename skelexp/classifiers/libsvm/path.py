"""Solutions for rising values of C, with LIBSVM called only where a solution is not known already."""

import numpy as np
from numpy.typing import NDArray

from skelexp.classifiers.libsvm.binding import Solver
from skelexp.skeleton import Array, Indices

Path = tuple[Array, Array]
"""Coefficients (rows, Cs, classes - 1) and rho (Cs, pairs of classes), in LIBSVM's layout."""


def whole_path(solver: Solver, targets: Indices, weights: Array, Cs: Array) -> Path:
    solver.aim(targets, weights)
    bounds = weights[targets, None]
    solved = []
    for C in Cs:
        solved.append(solver.train(C))
        if not (np.abs(solved[-1][0]) >= C * bounds).any():
            break  # no coefficient reached C, so every larger C has this same solution
    coefficients, offsets = zip(*solved, *solved[-1:] * (len(Cs) - len(solved)), strict=True)
    return np.stack(coefficients, axis=1), np.stack(offsets)


def path_by_pairs(solver: Solver, kernel: Array, targets: Indices, Cs: Array) -> Path:
    """For unweighted classes, whose rows are grouped. Each pair of classes is a problem of its own.

    From a C at which solutions are changing, it walks both ways, and solves again only the classes of the
    pairs that still change. Above, a pair far from its bound stays as it is. Below, once every coefficient
    of a pair's smaller class is at C, the solution only shrinks with C.
    """
    sizes = np.bincount(targets)
    count, starts = len(sizes), np.cumsum(sizes) - sizes
    larger = np.sign(sizes[:, None] - sizes)
    # Here a row has a coefficient against each class, and rho is a square: [first class, second class].
    coefficients, offsets = np.zeros((len(Cs), len(targets), count)), np.zeros((len(Cs), count, count))

    def solve(step: int, changing: NDArray[np.bool_]) -> None:
        classes = np.flatnonzero((changing | changing.T).any(axis=0))
        if len(classes):
            rows = np.flatnonzero(np.isin(targets, classes))
            own = np.searchsorted(classes, targets[rows])
            solver.aim(own, np.ones(len(classes)), rows)
            packed, rho = solver.train(Cs[step])
            coefficients[step, rows[:, None], classes[_rivals(len(classes))[own]]] = packed
            first, second = np.triu_indices(len(classes), 1)
            offsets[step, classes[first], classes[second]] = rho

    pairs = ~np.eye(count, dtype=bool)
    start = _where_solutions_change(kernel, targets, Cs)
    solve(start, pairs)
    for step in range(start - 1, -1, -1):
        all_at_C = np.minimum.reduceat(np.abs(coefficients[step + 1]), starts) >= Cs[step + 1]
        shrink = Cs[step] / Cs[step + 1]
        coefficients[step] = coefficients[step + 1] * shrink
        offsets[step] = (offsets[step + 1] + larger) * shrink - larger  # the larger class keeps a margin of 1
        solve(step, pairs & ~all_at_C & ~all_at_C.T)
    for step in range(start + 1, len(Cs)):
        coefficients[step], offsets[step] = coefficients[step - 1], offsets[step - 1]
        largest = np.maximum.reduceat(np.abs(coefficients[step]), starts)
        if largest.max() >= Cs[step - 1]:
            solve(step, largest >= Cs[step - 1] / 2)  # on its way, the solver may have touched C
    packed = np.take_along_axis(coefficients, _rivals(count)[targets][None], axis=2)
    return np.ascontiguousarray(packed.swapaxes(0, 1)), offsets[:, *np.triu_indices(count, 1)]


def _rivals(count: int) -> Indices:
    """For each class, the others."""
    return np.nonzero(~np.eye(count, dtype=bool))[1].reshape(count, count - 1)


def _where_solutions_change(kernel: Array, targets: Indices, Cs: Array) -> int:
    """Roughly the C at which a class's coefficients together first reach a margin. A miss only costs time."""
    same = targets[:, None] == targets
    pull = (kernel[same].mean() - kernel[~same].mean()) * same.sum(axis=1).mean()
    return max(int(np.count_nonzero(Cs * pull <= 1)) - 1, 0)
