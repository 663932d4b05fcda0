"""Reading stored runs."""

import json
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from skelexp.errors import TrackingError
from skelexp.store.connection import open_store
from skelexp.store.files import scratch_folder
from skelexp.store.record import KEY, KIND, SYNTHETIC

if TYPE_CHECKING:
    from mlflow.entities import Run

    from skelexp.store.store import Store

RESULT_FILE = "result.json"
_RESULTS = f"tags.`{KIND}` != 'trial' AND attributes.status = 'FINISHED'"


@dataclass(frozen=True)
class StoredRun:
    store: "Store"
    run: "Run"

    @property
    def id(self) -> str:
        return self.run.info.run_id

    @property
    def name(self) -> str:
        return self.run.info.run_name

    @property
    def params(self) -> dict[str, str]:
        return self.run.data.params

    @property
    def metrics(self) -> dict[str, float]:
        return self.run.data.metrics

    @property
    def synthetic(self) -> bool:
        return self.run.data.tags.get(SYNTHETIC) == "true"

    @property
    def data_and_split(self) -> tuple[str, str]:
        """Scores can be compared only between runs on the same data and split."""
        return self.params["dataset.fingerprint"], self.params["protocol"]

    def path(self, name: str) -> Path:
        """An artifact on this machine's disk, downloaded if need be. Do not change it."""
        folder = self.store.folder(self.run.info.artifact_uri)
        if folder is None:
            folder = scratch_folder()
            with self.store.guard():
                self.store.client.download_artifacts(self.id, name, str(folder))
        if not (folder / name).is_file():
            raise TrackingError(f"run {self.id} has no file {name} in {folder}")
        return folder / name

    @cached_property
    def result(self) -> dict[str, Any]:
        """Scores, choices and the grid, as docs/runs.md describes them."""
        try:
            return json.loads(self.path(RESULT_FILE).read_bytes())
        except ValueError as error:
            raise TrackingError(f"{self.path(RESULT_FILE)} is damaged: {error}") from None


def finished_runs(key: str | None = None) -> list[StoredRun]:
    """Single runs and studies, newest first; with a key, only those of that data, config and version."""
    store = open_store(create=key is not None)
    where = _RESULTS + (f" AND tags.`{KEY}` = '{key}'" if key else "")
    return [StoredRun(store, run) for run in store.search(where)]


def is_run_reference(text: str) -> bool:
    return text == "best" or re.fullmatch(r"[0-9a-f]{6,32}", text) is not None


def find_run(reference: str) -> StoredRun:
    """By id or its start, or ``best``: the highest validation accuracy on the newest run's data and split."""
    runs = finished_runs()
    if reference == "best":
        # A score on synthetic data must not pass for a score on recordings.
        runs = [run for run in runs if not run.synthetic] or runs
        rivals = [run for run in runs if run.data_and_split == runs[0].data_and_split]
        matches = sorted(rivals, key=lambda run: -run.metrics["cv_accuracy"])[:1]
    else:
        matches = [run for run in runs if run.id.startswith(reference)]
    store = open_store()
    if not matches and re.fullmatch(r"[0-9a-f]{32}", reference):
        with store.guard():  # deleted, as a study is once it has been extended
            run = store.client.get_run(reference)
        if run.info.status == "FINISHED" and run.data.tags.get(KIND) in ("run", "study"):
            matches = [StoredRun(store, run)]
    if len(matches) != 1:
        problem = "several runs match" if matches else "no finished run or study matches"
        raise TrackingError(f"{problem} '{reference}' in {store.shown}; `skelexp compare` lists them")
    return matches[0]
