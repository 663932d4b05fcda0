"""A SQLite store, read and written through MLflow's own tables.

Importing MLflow takes longer than a whole run, and its client takes five transactions for one trial.
"""

import math
import sqlite3
import uuid
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote

from filelock import FileLock

from skelexp.errors import TrackingError
from skelexp.store.client import build_database, require_current_schema
from skelexp.store.record import KEY, KIND, NAME, OURS, PARENT, Experiment, LoggedRun, Record, now

SCHEMA = "a8f7c2d654e9"
"""The revision of MLflow 3.19's tables."""
_ARTIFACTS = "mlruns"
_PATH_COLUMNS = {
    "experiments": "artifact_location",
    "runs": "artifact_uri",
    "logged_models": "artifact_location",
    "model_versions": "storage_location",
}


def location(folder: Path) -> str:
    """A folder as MLflow stores it: it parses every location as a URI."""
    return folder.as_uri() if set(str(folder)) & set("%?#;") else str(folder)


class LocalDatabase:
    def __init__(self, uri: str) -> None:
        name, mark, options = uri.partition(":///")[2].partition("?")
        self.file = Path(unquote(name)).resolve()
        self.root = self.file.parent / _ARTIFACTS
        self.uri = f"sqlite:///{quote(str(self.file))}{mark}{options}"
        """With the file's whole path: MLflow keeps one store for each URI, whatever the current folder."""

    def open(self) -> None:
        if self.file.exists() and self._revision() != SCHEMA:
            require_current_schema(self.uri)
        self.root.mkdir(parents=True, exist_ok=True)
        with self.locked():
            if not (self.file.exists() and self._revision()):
                self._create()
            self._follow_move()

    def locked(self) -> FileLock:
        return FileLock(self.root / ".lock")

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        # With mode=rw a database that has been deleted is an error, and is not made anew.
        connection = sqlite3.connect(f"{self.file.as_uri()}?mode=rw", uri=True, timeout=60)
        with closing(connection), connection:
            yield connection

    def _revision(self) -> str | None:
        with self._transaction() as database:
            if not database.execute("SELECT 1 FROM sqlite_master WHERE name = 'alembic_version'").fetchone():
                return None
            return database.execute("SELECT max(version_num) FROM alembic_version").fetchone()[0]

    def _create(self) -> None:
        """Build it under another name: a process killed halfway must not leave half a schema."""
        draft, journal = Path(f"{self.file}.new"), Path(f"{self.file}.new-journal")
        try:
            draft.unlink(missing_ok=True)
            journal.unlink(missing_ok=True)
            build_database(f"sqlite:///{quote(str(draft))}", location(self.root))
            draft.replace(self.file)
        finally:
            draft.unlink(missing_ok=True)

    def _follow_move(self) -> None:
        """MLflow stores absolute paths. Point them at this folder, if the project was moved or copied."""
        here = location(self.root) + "/"
        with self._transaction() as database:
            ours = "SELECT artifact_location FROM experiments JOIN experiment_tags USING (experiment_id)"
            our_places = {place for (place,) in database.execute(f"{ours} WHERE key = ?", [OURS])}
            if not our_places:
                return
            for table, column in _PATH_COLUMNS.items():
                elsewhere = f"instr({column}, '/{_ARTIFACTS}/') AND instr({column}, ?) != 1"
                rows = database.execute(f"SELECT rowid, {column} FROM {table} WHERE {elsewhere}", [here])
                for row, old in rows.fetchall():
                    new = self.root / unquote(old.rpartition(f"/{_ARTIFACTS}/")[2])
                    if old in our_places or new.exists():
                        update = f"UPDATE {table} SET {column} = ? WHERE rowid = ?"
                        database.execute(update, [location(new), row])

    def experiment(self, title: str) -> Experiment | None:
        columns = "CAST(experiment_id AS TEXT), artifact_location, lifecycle_stage = 'active'"
        with self._transaction() as database:
            row = database.execute(f"SELECT {columns} FROM experiments WHERE name = ?", [title]).fetchone()
        return Experiment(*row) if row else None

    def create_experiment(self, title: str, location: str | None, tags: Mapping[str, str]) -> Experiment:
        times = dict.fromkeys(["creation_time", "last_update_time"], now())
        row = {
            "name": title,
            "artifact_location": location,
            "lifecycle_stage": "active",
            "workspace": "default",
        }
        with self._transaction() as database:
            _put(database, "experiments", [row | times], "INSERT")
            (number,) = database.execute("SELECT last_insert_rowid()").fetchone()
            rows = [{"experiment_id": number, "key": key, "value": value} for key, value in tags.items()]
            _put(database, "experiment_tags", rows)
        return Experiment(str(number), str(location), True)

    def begin(self, experiment: Experiment, record: Record) -> LoggedRun:
        run = self.new_run(experiment, record)
        self.insert(run, Record(name=record.name, status="RUNNING", tags=record.tags))
        return run

    def new_run(self, experiment: Experiment, record: Record) -> LoggedRun:
        """An id and a place for files. Nothing is written yet."""
        run_id = uuid.uuid4().hex
        return LoggedRun(
            id=run_id,
            name=record.name,
            started=record.started,
            experiment_id=experiment.id,
            artifact_uri=f"{experiment.location}/{run_id}/artifacts",
        )

    def insert(self, run: LoggedRun, record: Record) -> None:
        row = {
            "run_uuid": run.id,
            "name": run.name,
            "experiment_id": int(run.experiment_id),
            "artifact_uri": run.artifact_uri,
            "start_time": run.started,
            "lifecycle_stage": "active",
            "user_id": "unknown",
            "source_type": "UNKNOWN",
        } | dict.fromkeys(["source_name", "entry_point_name", "source_version"], "")
        with self._transaction() as database:
            _put(database, "runs", [row])
            _update(database, run, record)

    def write(self, run: LoggedRun, record: Record) -> None:
        with self._transaction() as database:
            _update(database, run, record)

    def set_tags(self, run: LoggedRun, tags: Mapping[str, str]) -> None:
        with self._transaction() as database:
            _put(
                database, "tags", [{"run_uuid": run.id, "key": k, "value": text} for k, text in tags.items()]
            )
            if NAME in tags:
                database.execute("UPDATE runs SET name = ? WHERE run_uuid = ?", [tags[NAME], run.id])

    def runs(self, key: str | None, status: str | None, trials: bool) -> list[LoggedRun]:
        chosen = f"""runs WHERE lifecycle_stage = 'active' AND (:status IS NULL OR status = :status)
            AND run_uuid IN (SELECT run_uuid FROM tags WHERE key = '{KIND}' AND (:trials OR value != 'trial'))
            AND (:key IS NULL OR run_uuid IN (SELECT run_uuid FROM tags WHERE key = '{KEY}' AND value = :key))
        """
        wanted = {"key": key, "status": status, "trials": trials}
        columns = "run_uuid, name, start_time, CAST(experiment_id AS TEXT), artifact_uri, status"
        with self._transaction() as database:
            database.execute("BEGIN")  # so that all four queries see the same runs
            rows = database.execute(f"SELECT {columns} FROM {chosen} ORDER BY start_time DESC", wanted)
            runs = {row[0]: LoggedRun(*row) for row in rows}
            for table, field in (("params", "params"), ("latest_metrics", "metrics"), ("tags", "tags")):
                theirs = f"run_uuid IN (SELECT run_uuid FROM {chosen})"
                values = database.execute(f"SELECT run_uuid, key, value FROM {table} WHERE {theirs}", wanted)
                for run_id, name, value in values:
                    getattr(runs[run_id], field)[name] = value
        return list(runs.values())


def _update(database: sqlite3.Connection, run: LoggedRun, record: Record) -> None:
    ended = None if record.status == "RUNNING" else now()
    database.execute(
        "UPDATE runs SET status = ?, end_time = ? WHERE run_uuid = ?", [record.status, ended, run.id]
    )
    # Somebody may delete these in the UI while we work.
    deleted = """SELECT 1 FROM runs JOIN experiments USING (experiment_id) WHERE run_uuid IN (?, ?)
        AND 'deleted' IN (runs.lifecycle_stage, experiments.lifecycle_stage)"""
    if database.execute(deleted, [run.id, record.tags.get(PARENT)]).fetchone():
        raise TrackingError("the run or its experiment was deleted while it was being logged")

    def rows(values: Mapping[str, Any]) -> list[dict[str, Any]]:
        return [{"run_uuid": run.id, "key": key, "value": value} for key, value in values.items()]

    _put(database, "tags", rows(record.tags | {NAME: run.name}))
    _put(database, "params", rows(record.param_texts()))
    metrics = rows(record.metrics)
    for row in metrics:  # SQLite has no NaN, so MLflow writes 0 and a flag
        is_nan = math.isnan(row["value"])
        row.update(value=0.0 if is_nan else float(row["value"]), is_nan=is_nan, timestamp=ended, step=0)
    _put(database, "metrics", metrics)
    _put(database, "latest_metrics", metrics)


def _put(
    database: sqlite3.Connection, table: str, rows: list[dict[str, Any]], verb: str = "INSERT OR REPLACE"
) -> None:
    if rows:
        columns, marks = ", ".join(rows[0]), ", ".join(f":{column}" for column in rows[0])
        database.executemany(f"{verb} INTO {table} ({columns}) VALUES ({marks})", rows)
