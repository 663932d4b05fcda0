"""Choosing settings by validation on the training subjects."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from skelexp.evaluation.splits import Split
from skelexp.evaluation.workbench import Workbench
from skelexp.model.recipe import Recipe
from skelexp.skeleton import Array, Indices


@dataclass(frozen=True)
class Selection:
    recipe: Recipe
    """The winner, with nothing left to choose."""
    accuracy: float
    predicted: Indices
    """For each training clip, by the fold that held it out."""
    axes: Mapping[str, Array]
    grid: Array
    """Validation accuracy, in the shape of the axes."""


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


def select(bench: Workbench, recipe: Recipe, train: Indices, most_folds: int) -> Selection:
    """The best variant of the representation, with the best classifier. Only ``train`` is looked at."""
    bench.check(recipe)
    variants = recipe.representation.candidates(bench.dataset.layout)
    folds = bench.folds(train, most_folds)
    tried = (
        _search_grid(bench, replace(recipe, representation=variant), train, folds) for variant in variants
    )
    return max(tried, key=lambda selection: selection.accuracy)


def _search_grid(bench: Workbench, recipe: Recipe, train: Indices, folds: Sequence[Split]) -> Selection:
    axes = recipe.svm.axes
    predicted = np.empty((len(train), *map(len, axes.values())), dtype=np.intp)
    for fold, labels in zip(folds, recipe.svm.validate(bench.examples(recipe), folds), strict=True):
        predicted[np.searchsorted(train, fold.test)] = labels
    grid = (predicted == bench.labels[train, None, None]).mean(axis=0)
    cells = np.argwhere(np.ones_like(grid))
    row, column = cells[plateau_middle(cells, grid.ravel())]
    best = replace(recipe, svm=recipe.svm.at((row, column)))
    return Selection(best, float(grid[row, column]), predicted[:, row, column].copy(), axes, grid)
