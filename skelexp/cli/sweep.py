"""A multirun: expand the overrides into jobs, check them all, launch them and rank the results."""

import itertools
from collections.abc import Collection, Sequence
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import IntervalSweep, Override
from hydra.plugins.launcher import Launcher
from hydra.types import HydraContext
from omegaconf import DictConfig, OmegaConf

from skelexp.cli.compose import job_config
from skelexp.cli.settings import Settings
from skelexp.display.ranking import Verdict, sweep_table
from skelexp.errors import ConfigError, SkelexpError
from skelexp.search.space import entries

_SPACE = "search.space."
_MOST_JOBS = 10_000


def _values(override: Override, searched: Collection[str] | None) -> list[str]:
    """The override as it is passed to each job: once for each value, or once as part of the search space."""
    key, sweep = override.key_or_group, override.value()
    if not override.is_sweep_override():
        return [str(override.input_line)]
    into_space = f"++{_SPACE}{key.removeprefix(_SPACE)}="
    if isinstance(sweep, IntervalSweep):
        if searched is None:
            raise ConfigError(f"{override.input_line}: an interval needs search=optuna; or list the values")
        log = str("log" in sweep.tags).lower()
        return [f"{into_space}{{low:{sweep.start},high:{sweep.end},log:{log},choices:null}}"]
    values = list(itertools.islice(override.sweep_string_iterator(), _MOST_JOBS + 1))
    if len(values) > _MOST_JOBS:
        raise ConfigError(f"{override.input_line} has more than {_MOST_JOBS:,} values")
    if searched is not None and (key in searched or key.startswith(_SPACE)):
        return [f"{into_space}{{choices:[{','.join(values)}]}}"]
    return [f"{override.get_key_element()}={value}" for value in values]


def run_sweep(
    arguments: Sequence[str], config: DictConfig, context: HydraContext, launcher: Launcher
) -> list[Verdict]:
    space: Any = OmegaConf.select(config, "search.space")
    searched = None if space is None else {"representation.bins", *dict(entries(space))}
    overrides = OverridesParser.create(context.config_loader).parse_overrides(list(arguments))
    axes = list({override.get_key_element(): _values(override, searched) for override in overrides}.values())
    jobs = [list(job) for job in itertools.islice(itertools.product(*axes), _MOST_JOBS + 1)]
    if len(jobs) > _MOST_JOBS:
        raise ConfigError(f"this sweep has more than {_MOST_JOBS:,} jobs; search=optuna suits a large space")
    checked: set[str] = set()
    for job in jobs:
        if not checked.issuperset(job) or not job:  # composing is slow, so each value is checked once
            composed = context.config_loader.load_sweep_config(config, job)
            Settings.from_config(job_config(composed, composed.hydra))
            checked.update(job)
    verdicts: list[Verdict] = [result.return_value for result in launcher.launch(jobs, initial_job_idx=0)]
    varied = [" ".join(value for value, axis in zip(job, axes, strict=True) if len(axis) > 1) for job in jobs]
    failed = [verdict.error for verdict in verdicts if verdict.error]
    if len(failed) < len(jobs):
        print(sweep_table(varied, verdicts))
    if failed:
        count = [f"{len(failed)} of {len(jobs)} jobs failed:"] * (len(jobs) > 1)
        raise SkelexpError("\n  ".join(count + list(dict.fromkeys(failed))))
    return verdicts
