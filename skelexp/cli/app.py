"""The Hydra application: one job is a single run or a whole study."""

import os

import hydra
from hydra.core.hydra_config import HydraConfig
from hydra.types import RunMode
from omegaconf import DictConfig

from skelexp.cli.compose import explained, job_config
from skelexp.cli.job import Job
from skelexp.cli.settings import Settings
from skelexp.cli.single import run_single
from skelexp.display.ranking import Verdict
from skelexp.errors import describe
from skelexp.resources import CONF


class _Escape(BaseException):
    """Carries an error past Hydra, which would print a message of its own before ours."""

    def __init__(self, error: Exception) -> None:
        self.error = error


def run_job(config: DictConfig) -> Verdict:
    hydra_config, verdict = HydraConfig.get(), Verdict()
    in_sweep = hydra_config.mode == RunMode.MULTIRUN
    try:
        settings = Settings.from_config(job_config(config, hydra_config))
        job = Job(settings, brief=in_sweep and not settings.search)
        verdict = job.verdict
        if settings.search:
            from skelexp.cli.study import run_study

            run_study(job)
        else:
            run_single(job)
    except Exception as error:
        if not in_sweep or isinstance(error, BrokenPipeError):
            raise _Escape(error) from None
        verdict.error = describe(error)  # the other jobs go on, and the sweep ends with the causes
    if in_sweep:
        print()
    return verdict


def run_app() -> None:
    os.environ["HYDRA_FULL_ERROR"] = "1"  # or Hydra prints configuration errors itself, and exits
    with explained():
        try:
            hydra.main(str(CONF), "config", version_base="1.3")(run_job)()
        except _Escape as escape:
            raise escape.error from None
