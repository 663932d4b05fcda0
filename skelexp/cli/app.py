"""The main command. Hydra reads its flags and launches its jobs, each a single run or a whole study."""

import os
from typing import Any

from hydra._internal.utils import _run_hydra, get_args_parser
from hydra.core.hydra_config import HydraConfig
from hydra.plugins.launcher import Launcher
from hydra.types import RunMode
from omegaconf import DictConfig

from skelexp.display import summary
from skelexp.display.ranking import JobRow, sweep_table
from skelexp.errors import ConfigError, describe
from skelexp.experiment.compose import explained, job_config
from skelexp.experiment.result import Result
from skelexp.experiment.running import run_job
from skelexp.experiment.session import Session
from skelexp.experiment.settings import Settings
from skelexp.experiment.sweep import Sweep
from skelexp.resources import CONF


class _Escape(BaseException):
    """Carries an error past Hydra, which would print a message of its own before ours."""

    def __init__(self, error: Exception) -> None:
        self.error = error


def _say(text: str) -> None:
    print(text, flush=True)


def _say_where(result: Result, *, brief: bool) -> None:
    assert result.stored
    store = result.stored.store
    facts = [("Run", f"{result.run_id} in {store.shown}; browse it with `skelexp ui`")]
    if (folder := result.stored.folder) and not brief:
        facts.append(("Files", str(folder)))
    _say(summary.lines(facts))


def _job(config: DictConfig, session: Session) -> JobRow:
    hydra_config = HydraConfig.get()
    in_sweep = hydra_config.mode == RunMode.MULTIRUN
    try:
        settings = Settings.from_config(job_config(config, hydra_config))
        brief = in_sweep and not settings.search
        result = run_job(settings, session, brief=brief)
        _say_where(result, brief=brief)
        row = result.row()
    except Exception as error:
        if not in_sweep or isinstance(error, BrokenPipeError):
            raise _Escape(error) from None
        row = JobRow(error=describe(error))  # the other jobs go on, and the sweep ends with the causes
    if in_sweep:
        print()
    return row


def launch(sweep: Sweep, launcher: Launcher) -> list[JobRow]:
    rows = [job.return_value for job in launcher.launch(sweep.jobs, initial_job_idx=0)]
    errors = [row.error for row in rows if row.error]
    if len(errors) < len(rows):
        print(sweep_table(list(zip(sweep.names, rows, strict=True))))
    sweep.require_success(errors)
    return rows


def main(argv: list[str]) -> int:
    os.environ["HYDRA_FULL_ERROR"] = "1"  # or Hydra prints configuration errors itself, and exits
    parser, session = get_args_parser(), Session(_say)
    arguments = parser.parse_intermixed_args(argv)
    if arguments.experimental_rerun:
        raise ConfigError("skelexp reads no pickles; repeat a run from its config.yaml")

    def task(config: DictConfig) -> Any:
        return _job(config, session)

    with explained():
        try:
            # What hydra.main does, but on our arguments: it reads only those of the process.
            _run_hydra(arguments, parser, task, str(CONF), "config")
        except _Escape as escape:
            raise escape.error from None
    return 0
