"""A study in Optuna's own storage, which optuna-dashboard and Optuna's plots read."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import quote

import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution
from optuna.trial import FrozenTrial, TrialState

from skelexp.search.sampling import distribution
from skelexp.search.space import Dimension
from skelexp.search.trial import Trial


def write_optuna_file(
    path: Path, studies: Mapping[str, Sequence[Trial]], dimensions: Mapping[str, Dimension]
) -> None:
    """``studies`` holds each one's trials in order, by the name that it is to have."""
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    storage = optuna.storages.RDBStorage(f"sqlite:///{quote(str(path))}")
    try:
        for name, trials in studies.items():
            distributions = {
                key: _distribution(dimension, [trial.params[key] for trial in trials])
                for key, dimension in dimensions.items()
            }
            study = optuna.create_study(storage=storage, study_name=name, direction="maximize")
            study.add_trials([_frozen(trial, distributions) for trial in trials])
    finally:
        storage.remove_session()
        storage.engine.dispose()


def _plain(value: Any) -> Any:
    """Optuna stores no lists."""
    return str(list(value)) if isinstance(value, list | tuple) else value


def _distribution(dimension: Dimension, tried: Sequence[Any]) -> BaseDistribution:
    if dimension.choices:
        return CategoricalDistribution(list(map(_plain, dimension.choices)))
    return distribution(replace(dimension, whole=all(isinstance(value, int) for value in tried)))


def _frozen(trial: Trial, distributions: dict[str, BaseDistribution]) -> FrozenTrial:
    return optuna.trial.create_trial(
        state=TrialState.FAIL if trial.error else TrialState.COMPLETE,
        value=None if trial.error else trial.accuracy,
        params={key: _plain(value) for key, value in trial.params.items()},
        distributions=distributions,
        user_attrs={"error": trial.error} if trial.error else None,
    )
