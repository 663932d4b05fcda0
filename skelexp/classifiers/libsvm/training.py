"""Training along a path of C values, sharing all that does not depend on C or gamma."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from skelexp.classifiers.base import Examples, Fold
from skelexp.classifiers.kernel import gram, pairwise
from skelexp.classifiers.libsvm.binding import Solver
from skelexp.classifiers.machine import Machine, Solutions
from skelexp.progress import track
from skelexp.skeleton import Array, Indices

if TYPE_CHECKING:
    from skelexp.classifiers.libsvm.settings import SVM

Result = TypeVar("Result")

# Below this many clips a fit is mostly Python, and threads only fight over the GIL.
_THREADS_FROM = 120


def gram_megabytes(rows: int) -> float:
    """Distances, kernel values and LIBSVM's nodes: 8 + 8 + 16 bytes a pair."""
    return 32 * rows**2 / 2**20


class Problem:
    """Scaled training vectors, and optionally held-out ones, ready for any C and gamma.

    Of the settings it keeps only the kernel and the memory budget.
    """

    def __init__(self, svm: "SVM", vectors: Array, labels: Indices, held_out: Array | None = None) -> None:
        values, firsts, inverse = np.unique(labels, return_index=True, return_inverse=True)
        self.classes = values[np.argsort(firsts)]
        targets = np.argsort(np.argsort(firsts))[inverse]
        # LIBSVM would group the rows in just this way.
        self.order = np.argsort(targets, kind="stable")
        self.targets, self.sizes = targets[self.order], np.bincount(targets)
        self.kernel, self.memory_mb = svm.kernel, svm.memory_mb
        self.precomputed = gram_megabytes(len(labels)) <= svm.memory_mb
        vectors = vectors[self.order]
        self.matrix = pairwise(self.kernel, vectors, vectors) if self.precomputed else vectors
        self.held_out = np.empty((0, 0)) if held_out is None else pairwise(self.kernel, held_out, vectors)

    @property
    def nbytes(self) -> int:
        return self.matrix.nbytes + self.held_out.nbytes

    def solve(self, multiclass: str, Cs: Array, gamma: float, weights: Array | None) -> Solutions:
        """``Cs`` must rise. ``weights`` holds a factor on C for each of ``classes``."""
        if self.precomputed:
            solver = Solver(gram(self.kernel, self.matrix, gamma), "precomputed", gamma, self.memory_mb)
        else:
            solver = Solver(self.matrix, self.kernel, gamma, self.memory_mb)
        count = len(self.classes)
        weights = np.ones(count) if weights is None else weights
        if multiclass == "ovo" or count == 1:
            return Solutions("ovo", self.classes, self.sizes, *_path(solver, self.targets, weights, Cs))
        coefficients, offsets = [], []
        for one in range(count):
            rest = self.targets != one
            path = _path(
                solver, rest.astype(np.intp), np.array([weights[one], weights[self.targets[rest]].mean()]), Cs
            )
            sign = -1 if rest[0] else 1  # LIBSVM's positive side is the first row's
            coefficients.append(sign * path[0])
            offsets.append(sign * path[1])
        return Solutions("ovr", self.classes, self.sizes, np.dstack(coefficients), np.hstack(offsets))

    def held_out_decisions(self, svm: "SVM", weights: Array | None) -> Iterator[tuple[Solutions, Array]]:
        """For each gamma of the grid, the solutions and their decisions (held-out clips, Cs, problems)."""
        Cs, gammas = svm.axes.values()
        for gamma in gammas:
            solutions = self.solve(svm.multiclass, Cs, gamma, weights)
            yield solutions, solutions.decisions(gram(self.kernel, self.held_out, gamma))

    def grid(self, svm: "SVM", weights: Array | None = None) -> Indices:
        """The held-out clips' predicted labels, of shape (clips, Cs, gammas)."""
        columns = [solved.winners(decisions) for solved, decisions in self.held_out_decisions(svm, weights)]
        return self.classes[np.dstack(columns)]

    def margins(self, svm: "SVM", weights: Array | None) -> tuple[Indices, Array]:
        solved, decisions = next(self.held_out_decisions(svm, weights))
        return self.classes, solved.margins(decisions[:, 0])

    def weights(self, svm: "SVM", activities: Indices) -> Array | None:
        """``svm.class_weight`` in the order of ``classes``. A list follows ``activities``."""
        if svm.class_weight is None:
            return None
        if svm.class_weight == "balanced":
            return self.sizes.mean() / self.sizes
        return np.array(svm.class_weight, dtype=float)[np.searchsorted(activities, self.classes)]


def _path(solver: Solver, targets: Indices, weights: Array, Cs: Array) -> tuple[Array, Array]:
    solver.aim(targets, weights)
    bounds = weights[targets, None]
    solved = []
    for C in Cs:
        solved.append(solver.train(C))
        if not (np.abs(solved[-1][0]) >= C * bounds).any():
            break  # no coefficient reached C, so every larger C has this same solution
    coefficients, offsets = zip(*solved, *solved[-1:] * (len(Cs) - len(solved)), strict=True)
    return np.stack(coefficients, axis=1), np.stack(offsets)


def train(svm: "SVM", vectors: Array, labels: Indices, activities: Indices) -> Machine:
    """One SVM, for settings whose C and gamma are fixed."""
    problem, (Cs, gammas) = Problem(svm, vectors, labels), svm.axes.values()
    solved = problem.solve(svm.multiclass, Cs, gammas[0], problem.weights(svm, activities))
    used = solved.coefficients.any(axis=(1, 2))
    sizes = np.bincount(problem.targets[used], minlength=len(problem.classes))
    solution = replace(solved, sizes=sizes, coefficients=solved.coefficients[used])
    return svm.machine(vectors[problem.order[used]], solution)


def over_folds(
    work: Callable[[Problem, "SVM", Array | None], Result],
    svm: "SVM",
    examples: Examples,
    folds: Sequence[Fold],
) -> list[Result]:
    """On several cores where that pays and fits in memory; LIBSVM and NumPy release the GIL."""

    def solve(fold: Fold) -> Result:
        def prepare() -> Problem:
            vectors, held_out = examples.scaled(fold)
            return Problem(svm, vectors, examples.labels[fold.train], held_out)

        problem = examples.kept(
            (svm.kernel, svm.memory_mb, fold.train.tobytes(), fold.test.tobytes()), prepare
        )
        return work(problem, svm, problem.weights(svm, examples.activities))

    clips = len(folds[0].train)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    workers = min(cores, len(folds), int(svm.memory_mb // gram_megabytes(clips)) or 2)
    if clips < _THREADS_FROM or workers == 1:
        return [solve(fold) for fold in track(folds, "validating")]
    pool = ThreadPoolExecutor(workers)
    try:
        return list(track(pool.map(solve, folds), "validating", len(folds)))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
