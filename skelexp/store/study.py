"""A study in MLflow: a parent run and its trials. They are also all that resuming needs."""

import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from filelock import FileLock, Timeout

from skelexp.progress import announce
from skelexp.store.record import ERROR, KEY, KIND, PARENT, TRIAL, Record
from skelexp.store.runs import StoredRun

if TYPE_CHECKING:
    from mlflow.entities import Run

    from skelexp.store.store import Store


@contextmanager
def sole_owner(store: "Store", key: str) -> Iterator[None]:
    """Wait while another process on this machine works on the same study."""
    lock = FileLock((store.local.root if store.local else Path(tempfile.gettempdir())) / f".study-{key}.lock")
    with store.explained():
        try:
            lock.acquire(blocking=False)
        except Timeout:
            announce("Another process is running this study; waiting for it.")
            lock.acquire()
    try:
        yield
    finally:
        lock.release()


class StudyLog:
    parent: "Run"

    def __init__(self, store: "Store", experiment: str, key: str) -> None:
        self._store, self._experiment, self._key = store, experiment, key
        runs = store.search(f"tags.`{KEY}` = '{key}'", experiment)
        self._parents = [run for run in runs if run.data.tags[KIND] == "study"]
        self._trials = [run for run in runs if run.data.tags[KIND] == "trial"]
        # A trial that was cut off while being logged, or that the store could not take, is run again.
        self._cut_off = [run for run in self._trials if not _ended(run)]
        self._trials = [run for run in self._trials if _ended(run)]

    def history(self) -> list[dict[str, Any]]:
        """What each ended trial stored in its ``TRIAL`` tag."""
        return [json.loads(run.data.tags[TRIAL]) for run in self._trials]

    def finished(self, trials: int) -> StoredRun | None:
        """The study's result, if it has one from at least so many trials."""
        for run in self._parents[:1]:
            if run.info.status == "FINISHED" and int(run.data.params["search.trials"]) >= trials:
                return StoredRun(self._store, run)
        return None

    def resume(self, record: Record) -> None:
        """Go on under the newest parent, or a new one if that holds a result: params cannot change."""
        store, client = self._store, self._store.client
        with store.guard():
            if self._parents and not self._parents[0].data.params:
                self.parent = self._parents[0]
                client.update_run(self.parent.info.run_id, "RUNNING")
                if ERROR in self.parent.data.tags:
                    client.delete_tag(self.parent.info.run_id, ERROR)
            else:
                for run in self._parents[:1]:  # the user's own tags and description move along
                    record.tags = run.data.tags | record.tags | {"mlflow.runName": record.name}
                    record.tags.pop(ERROR, None)
                self.parent = store.begin(self._experiment, record)
            for run in self._trials:
                if run.data.tags.get(PARENT) != self.parent.info.run_id:
                    client.set_tag(run.info.run_id, PARENT, self.parent.info.run_id)
            self._retire(self._cut_off)
        store.reuse_files_of(self._trials)

    def add(self, trial: Record) -> None:
        trial.tags |= {KIND: "trial", KEY: self._key, PARENT: self.parent.info.run_id}
        self._store.log_quickly(self._experiment, trial)

    def end(self, record: Record) -> None:
        with self._store.guard():
            self._store.end(self.parent, record)
            if record.status == "FINISHED":  # until now, an earlier result was the best there was
                self._retire([run for run in self._parents if run is not self.parent])

    def _retire(self, runs: list["Run"]) -> None:
        for run in runs:
            if run.info.status == "RUNNING":
                self._store.client.set_terminated(run.info.run_id, "KILLED")
            self._store.client.delete_run(run.info.run_id)


def _ended(trial: "Run") -> bool:
    failed_by_itself = trial.info.status == "FAILED" and json.loads(trial.data.tags[TRIAL])["error"]
    return trial.info.status == "FINISHED" or bool(failed_by_itself)
