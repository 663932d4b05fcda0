"""What a SQLite store needs beyond MLflow's client: safe creation, moving, and quick inserts."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import sqlalchemy as sql
from filelock import FileLock
from mlflow.entities import ExperimentTag
from mlflow.store.model_registry.dbmodels.models import SqlModelVersion
from mlflow.store.tracking.dbmodels import models
from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore

from skelexp.store.record import Record, now

OURS = "skelexp.experiment"
_ARTIFACTS = "mlruns"
_PATH_COLUMNS: tuple[Any, ...] = (
    models.SqlExperiment.artifact_location,
    models.SqlRun.artifact_uri,
    models.SqlLoggedModel.artifact_location,
    SqlModelVersion.storage_location,
)


def location(folder: Path) -> str:
    """A folder as MLflow stores it: it parses every location as a URI."""
    return folder.as_uri() if set(str(folder)) & set("%?#;") else str(folder)


def build_database(file: Path, artifacts: Path) -> None:
    store = SqlAlchemyStore(str(sql.URL.create("sqlite", database=str(file))), location(artifacts))
    store.set_experiment_tag("0", ExperimentTag(OURS, "true"))
    store.engine.dispose()


class LocalDatabase:
    def __init__(self, uri: str) -> None:
        url = sql.make_url(uri)
        self._file = Path(url.database or "").resolve()
        self._engine = sql.create_engine(url.set(database=str(self._file)))
        self.uri = str(self._engine.url)
        """With the file's whole path: MLflow keeps one store for each URI, whatever the current folder."""
        self.root = self._file.parent / _ARTIFACTS
        self.root.mkdir(parents=True, exist_ok=True)

    @contextmanager
    def locked(self) -> Iterator[None]:
        with FileLock(self.root / ".lock"):
            yield

    def create(self) -> None:
        """Build it under another name: a process killed halfway must not leave half a schema."""
        if self._file.exists():
            return
        draft = Path(f"{self._file}.{now()}.new")
        try:
            build_database(draft, self.root)
            draft.rename(self._file)
        finally:
            draft.unlink(missing_ok=True)

    def follow_move(self) -> None:
        """MLflow stores absolute paths. Point them at this folder, if the project was moved or copied."""
        tags = models.SqlExperimentTag
        ours: Any = sql.select(models.SqlExperiment.artifact_location).join(tags).where(tags.key == OURS)
        with self._engine.begin() as connection:
            our_places = set(connection.scalars(ours))
            for attribute in _PATH_COLUMNS:
                column = attribute.class_.__table__.c[attribute.key]
                here = location(self.root) + "/"
                elsewhere = sql.select(*column.table.primary_key, column).where(
                    column.contains(f"/{_ARTIFACTS}/"), sql.func.substr(column, 1, len(here)) != here
                )
                for *key, old in connection.execute(elsewhere).all():
                    new = self.root / unquote(old.rpartition(f"/{_ARTIFACTS}/")[2])
                    if old in our_places or new.exists():
                        row = [
                            part == value for part, value in zip(column.table.primary_key, key, strict=True)
                        ]
                        connection.execute(column.table.update().where(*row).values({column: location(new)}))

    def insert(self, experiment_id: str, run_id: str, folder: Path, record: Record) -> None:
        """A whole ended run in one transaction. The client takes five, and ten times as long."""
        run, ended = {"run_uuid": run_id}, now()
        tags = record.tags | {"mlflow.runName": record.name}
        metrics = [
            run | {"key": key, "value": value, "timestamp": ended, "step": 0, "is_nan": False}
            for key, value in record.metrics.items()
        ]
        info = {
            "name": record.name,
            "experiment_id": int(experiment_id),
            "artifact_uri": location(folder),
            "status": record.status,
            "start_time": record.started,
            "end_time": ended,
            "user_id": "unknown",
        }
        rows: dict[Any, list[Any]] = {
            models.SqlRun: [run | info],
            models.SqlTag: [run | {"key": key, "value": value} for key, value in tags.items()],
            models.SqlParam: [
                run | {"key": key, "value": value} for key, value in record.param_texts().items()
            ],
            models.SqlMetric: metrics,
            models.SqlLatestMetric: metrics,
        }
        with self._engine.begin() as connection:
            connection.exec_driver_sql("PRAGMA busy_timeout = 60000")
            for table, values in rows.items():
                if values:
                    connection.execute(table.__table__.insert(), values)
