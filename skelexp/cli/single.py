"""One run, with C and gamma from the grid."""

from skelexp.cli.job import Job
from skelexp.store.connection import open_store


def run_single(job: Job) -> None:
    """Afterwards ``job.verdict`` holds the run's id, params and metrics."""
    with job.logging_failure():
        job.conclude(job.evaluate(job.open_data()))
    job.say_where(open_store().log(job.experiment, job.record))
