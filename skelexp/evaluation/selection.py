"""Choosing settings by validation on the training subjects."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from skelexp.classifiers.libsvm.training import gram_megabytes
from skelexp.evaluation.splits import Split
from skelexp.evaluation.workbench import Workbench
from skelexp.model.recipe import Recipe
from skelexp.progress import track
from skelexp.skeleton import Array, Indices

Result = TypeVar("Result")

# Below this many clips a fit is mostly Python, and threads only fight over the GIL.
_THREADS_FROM = 120


@dataclass(frozen=True)
class Selection:
    recipe: Recipe
    """The winner, with nothing left to choose."""
    accuracy: float
    predicted: Indices
    """For each training clip, by the fold that held it out."""
    Cs: Array
    gammas: Array
    grid: Array
    """Validation accuracy, of shape (Cs, gammas)."""


def plateau_middle(points: Array | Indices, scores: Array) -> int:
    """Of the best-scoring points, the one whose surroundings score best, then the most central.

    ``points`` is (n, dimensions); each dimension is measured as a share of its own span.
    """
    points = points / np.where(np.ptp(points, axis=0) > 0, np.ptp(points, axis=0), 1)
    tied = np.flatnonzero(scores == scores.max())
    nearness = (np.exp(-np.square(points - points[index]).sum(axis=1) / (2 * 0.1**2)) for index in tied)
    surroundings = np.round([np.average(scores, weights=weights) for weights in nearness], 3)
    offset = np.square(points[tied] - points[tied].mean(axis=0)).sum(axis=1).round(9)
    return int(tied[np.lexsort([offset, -surroundings])[0]])


def over_folds(work: Callable[[Split], Result], folds: Sequence[Split], recipe: Recipe) -> list[Result]:
    """On several cores where that pays and fits in memory; LIBSVM and NumPy release the GIL."""
    clips = len(folds[0].train)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    workers = min(cores, len(folds), int(recipe.svm.memory_mb // gram_megabytes(clips)) or 2)
    if clips < _THREADS_FROM or workers == 1:
        return [work(fold) for fold in track(folds, "validating")]
    pool = ThreadPoolExecutor(workers)
    try:
        return list(track(pool.map(work, folds), "validating", len(folds)))
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def select(bench: Workbench, recipe: Recipe, train: Indices, most_folds: int) -> Selection:
    """The best variant of the representation, at its best C and gamma. Only ``train`` is looked at."""
    bench.check(recipe)
    variants = recipe.representation.candidates(bench.dataset.layout)
    folds = bench.folds(train, most_folds)
    tried = (
        _search_grid(bench, replace(recipe, representation=variant), train, folds) for variant in variants
    )
    return max(tried, key=lambda selection: selection.accuracy)


def _search_grid(bench: Workbench, recipe: Recipe, train: Indices, folds: Sequence[Split]) -> Selection:
    svm = recipe.svm

    def predict(fold: Split) -> Indices:
        problem = bench.problem(recipe, fold)
        return problem.grid(svm, problem.weights(svm, bench.activities))

    Cs, gammas = svm.Cs, svm.gammas
    predicted = np.empty((len(train), len(Cs), len(gammas)), dtype=np.intp)
    for fold, labels in zip(folds, over_folds(predict, folds, recipe), strict=True):
        predicted[np.searchsorted(train, fold.test)] = labels
    grid = (predicted == bench.labels[train, None, None]).mean(axis=0)
    cells = np.argwhere(np.ones_like(grid))
    row, column = cells[plateau_middle(cells, grid.ravel())]
    best = replace(recipe, svm=svm.at(Cs[row], gammas[column]))
    return Selection(best, float(grid[row, column]), predicted[:, row, column].copy(), Cs, gammas, grid)
