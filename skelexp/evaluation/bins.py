"""Choosing the number of bins, from validation accuracy alone."""

from collections.abc import Mapping

import numpy as np

from skelexp.evaluation.experiment import Chooser
from skelexp.evaluation.selection import plateau_middle, select
from skelexp.evaluation.workbench import Workbench
from skelexp.model.recipe import Recipe

_FACTORS = (0.5, 0.75, 1, 1.5, 2, 2.5, 3)


def bins_to_try(usual: int) -> list[int]:
    return sorted({max(1, round(usual * factor)) for factor in _FACTORS})


def choose_bins(validation: Mapping[int, float]) -> int:
    """By the rule that picks a grid's point and a study's trial."""
    bins = sorted(validation)
    places = np.arange(len(bins))[:, None]
    return bins[plateau_middle(places, np.array([validation[count] for count in bins]))]


def recipe_by_round(bench: Workbench, recipes: Mapping[str, Recipe], folds: int) -> Chooser:
    """Gives each round, named as its split is, a recipe of its own.

    Under ``loso`` a subject is validated on in every round but its own, so one number of bins for all
    rounds would have seen every test subject.
    """
    return lambda split, train: select(bench, recipes[split], train, folds)
