"""Which store is used."""

import os
from typing import TYPE_CHECKING

from skelexp.errors import TrackingError

if TYPE_CHECKING:
    from skelexp.store.store import Store


def open_store(*, create: bool = True) -> "Store":
    """``MLFLOW_TRACKING_URI``, or else ``./mlflow.db``, as they are now. Keep it for one job at most."""
    from skelexp.store.local import LocalDatabase  # predicting from a model file needs none of this
    from skelexp.store.store import Store

    uri = os.environ.get("MLFLOW_TRACKING_URI") or "sqlite:///mlflow.db"
    if not create and uri.startswith("sqlite:") and not (file := LocalDatabase(uri).file).exists():
        raise TrackingError(f"no runs here: {file.parent} has no {file.name}. Make one with `skelexp`")
    return Store(uri)
