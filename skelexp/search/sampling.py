"""Proposing the next trial.

Trial n's proposal depends only on the seed and the trials before it, so a resumed study is the very
study that an uninterrupted run would have made.
"""

import math
import random
from collections.abc import Mapping
from typing import Any

import numpy as np
import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution, IntDistribution

from skelexp.errors import ConfigError
from skelexp.search.space import Dimension

_MOST_GRID_POINTS = 1_000_000


def distribution(dimension: Dimension) -> BaseDistribution:
    if dimension.choices:  # by position, since a choice may be a list
        return CategoricalDistribution(range(len(dimension.choices)))
    kind = IntDistribution if dimension.whole else FloatDistribution
    return kind(*dimension.ends, log=dimension.log)


class OptunaSampler:
    size = math.inf

    def __init__(self, name: str, dimensions: Mapping[str, Dimension], seed: int) -> None:
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        self._kind = optuna.samplers.TPESampler if name == "tpe" else optuna.samplers.RandomSampler
        self._dimensions, self._seed = dimensions, seed
        self._distributions = {key: distribution(dimension) for key, dimension in dimensions.items()}
        self._study = optuna.create_study(direction="maximize")
        self._asked: optuna.Trial | None = None

    def ask(self, number: int) -> dict[str, Any]:
        self._study.sampler = self._kind(seed=random.Random(f"{self._seed} {number}").getrandbits(32))
        self._asked = self._study.ask(self._distributions)
        choices = {key: dimension.choices for key, dimension in self._dimensions.items() if dimension.choices}
        return {key: choices[key][v] if key in choices else v for key, v in self._asked.params.items()}

    def tell(self, params: Mapping[str, Any], score: float) -> None:
        """The score of the last proposal, or of a stored trial."""
        if self._asked:
            self._study.tell(self._asked, score)
            self._asked = None
            return
        coded = {
            key: d.position(params[key]) if d.choices else params[key] for key, d in self._dimensions.items()
        }
        self._study.add_trial(
            optuna.trial.create_trial(params=coded, distributions=self._distributions, value=score)
        )


class GridSampler:
    """Each point once, shuffled, so that a budget smaller than the grid still covers all of it evenly."""

    def __init__(self, dimensions: Mapping[str, Dimension], seed: int) -> None:
        self._axes = {key: dimension.grid() for key, dimension in dimensions.items()}
        self._shape = [len(values) for values in self._axes.values()]
        self.size = math.prod(self._shape)
        if self.size > _MOST_GRID_POINTS:
            raise ConfigError(f"the grid has {self.size:,} points, and the limit is {_MOST_GRID_POINTS:,}")
        self._order = np.random.default_rng(seed % 2**64).permutation(self.size)

    def ask(self, number: int) -> dict[str, Any]:
        cell = np.unravel_index(self._order[number], self._shape)
        return {
            key: values[int(index)] for (key, values), index in zip(self._axes.items(), cell, strict=True)
        }

    def tell(self, params: Mapping[str, Any], score: float) -> None:
        """A grid does not adapt."""


def make_sampler(name: str, dimensions: Mapping[str, Dimension], seed: int) -> OptunaSampler | GridSampler:
    return GridSampler(dimensions, seed) if name == "grid" else OptunaSampler(name, dimensions, seed)
