"""The MLflow store. It uses the client alone, which ``MLFLOW_RUN_ID`` cannot redirect."""

import itertools
import logging
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path

from mlflow import MlflowClient
from mlflow.entities import Experiment, Metric, Param, Run, RunTag
from mlflow.exceptions import MlflowException
from mlflow.utils.file_utils import local_file_uri_to_path
from sqlalchemy.exc import SQLAlchemyError

from skelexp.errors import TrackingError
from skelexp.store.files import FileWriter, scratch_folder
from skelexp.store.interrupts import uninterrupted
from skelexp.store.local import OURS, LocalDatabase, location
from skelexp.store.record import Record, now
from skelexp.store.view import runs_page, view_tags


class Store:
    def __init__(self, uri: str) -> None:
        self.uri = uri
        self.shown = re.sub(r"//[^/@]+@", "//", uri)  # without a password
        self._files = FileWriter()
        self._experiments: dict[str, Experiment] = {}
        # MLflow would log a traceback for each error that we go on to report in one line.
        for name in ("mlflow", "urllib3"):
            logging.getLogger(name).setLevel(logging.CRITICAL)
        with self.guard():
            self.local = LocalDatabase(uri) if uri.startswith("sqlite:") else None
            with self.local.locked() if self.local else nullcontext():
                if self.local:
                    self.local.create()
                self.client = MlflowClient(self.local.uri if self.local else uri)
                if self.local:
                    self.local.follow_move()

    @contextmanager
    def guard(self) -> Iterator[None]:
        """Around every use of the store. A statement cut short would keep SQLite locked against us."""
        with uninterrupted() if self.uri.startswith("sqlite:") else nullcontext(), self.explained():
            yield

    @contextmanager
    def explained(self) -> Iterator[None]:
        try:
            yield
        except (MlflowException, SQLAlchemyError, OSError, ImportError) as error:
            cause: BaseException = error
            while (deeper := cause.__cause__ or cause.__context__) is not None:
                cause = deeper
            reason = (str(cause).strip() or type(cause).__name__).splitlines()[0]
            raise TrackingError(f"cannot use the MLflow store {self.shown}: {reason}") from error

    def experiment(self, name: str) -> Experiment:
        """Made if need be. A deleted experiment keeps its name, so its successor is ``name (2)``."""
        if name not in self._experiments:
            with self.guard(), self.local.locked() if self.local else nullcontext():
                titles = (name if n == 1 else f"{name} ({n})" for n in itertools.count(1))
                found = (self.client.get_experiment_by_name(title) or self._create(title) for title in titles)
                self._experiments[name] = next(each for each in found if each.lifecycle_stage == "active")
        return self._experiments[name]

    def _create(self, title: str) -> Experiment:
        folder = location(self.local.root / re.sub(r"[^\w-]+", "_", title)[:80]) if self.local else None
        try:
            self.client.create_experiment(title, folder, {OURS: "true"} | view_tags())
        except MlflowException as error:
            if error.error_code != "RESOURCE_ALREADY_EXISTS":  # another machine was quicker
                raise
        created = self.client.get_experiment_by_name(title)
        assert created
        return created

    def begin(self, experiment: str, record: Record) -> Run:
        with self.guard():
            experiment_id = self.experiment(experiment).experiment_id
            return self.client.create_run(experiment_id, record.started, record.tags, record.name)

    def end(self, run: Run, record: Record) -> None:
        """Log all that the record holds. A run that cannot be written whole is marked FAILED."""
        with self.guard():
            try:
                with self.explained():
                    self._write_files(run, record)
                    self._write_values(run, record)
            except BaseException as error:
                failure = Record(name=record.name)
                failure.fail(error)
                with suppress(TrackingError), self.explained():
                    self._write_values(run, failure)
                raise

    def log(self, experiment: str, record: Record) -> Run:
        with self.guard():
            run = self.begin(experiment, record)
            self.end(run, record)
        return run

    def log_quickly(self, experiment: str, record: Record) -> None:
        """For the many small runs of a search."""
        home = self.experiment(experiment)
        folder = self.folder(home.artifact_location)
        if not (self.local and folder):
            self.log(experiment, record)
            return
        run_id = uuid.uuid4().hex
        with self.guard():
            self._files.write(folder / run_id / "artifacts", record.files)
            self.local.insert(home.experiment_id, run_id, folder / run_id / "artifacts", record)

    def folder(self, uri: str) -> Path | None:
        """Where artifacts are, if on this machine's disk."""
        on_disk = uri.startswith("file:") or Path(uri).is_absolute()
        return Path(local_file_uri_to_path(uri)) if on_disk else None

    def reuse_files_of(self, runs: list[Run]) -> None:
        with self.guard():
            self._files.adopt(filter(None, (self.folder(run.info.artifact_uri) for run in runs)))

    def _write_files(self, run: Run, record: Record) -> None:
        if not record.files:
            return
        folder = self.folder(run.info.artifact_uri)
        staging = folder or scratch_folder()
        self._files.write(staging, record.files)
        if not folder:
            self.client.log_artifacts(run.info.run_id, str(staging))

    def _write_values(self, run: Run, record: Record) -> None:
        self.client.log_batch(
            run.info.run_id,
            [Metric(key, value, now(), 0) for key, value in record.metrics.items()],
            [Param(key, value) for key, value in record.param_texts().items()],
            [RunTag(key, value) for key, value in record.tags.items()],
            synchronous=True,
        )
        self.client.set_terminated(run.info.run_id, record.status)

    def runs_page(self) -> str:
        with self.guard():
            return runs_page(self.client)

    def search(self, where: str, experiment: str | None = None) -> list[Run]:
        """Active runs, newest first. ``where`` is in MLflow's filter language; keep users' text out of it."""
        with self.guard():
            homes = [self.experiment(experiment)] if experiment else self.client.search_experiments()
            ids = [home.experiment_id for home in homes]
            page = self.client.search_runs(ids, where, max_results=5000)
            runs = list(page)
            while page.token:
                page = self.client.search_runs(ids, where, max_results=5000, page_token=page.token)
                runs += page
        return runs
