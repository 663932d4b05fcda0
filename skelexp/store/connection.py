"""Opening the store, which is when MLflow is imported."""

import functools
import gc
import os
from pathlib import Path
from typing import TYPE_CHECKING

from skelexp.errors import TrackingError

if TYPE_CHECKING:
    from skelexp.store.store import Store

_DEFAULT_FILE = "mlflow.db"


def open_store(*, create: bool = True) -> "Store":
    """``MLFLOW_TRACKING_URI``, or else ``./mlflow.db``."""
    uri = os.environ.get("MLFLOW_TRACKING_URI")
    if not (uri or create or Path(_DEFAULT_FILE).exists()):
        raise TrackingError(f"no runs here: {Path.cwd()} has no {_DEFAULT_FILE}. Make one with `skelexp`")
    return _open(uri or f"sqlite:///{_DEFAULT_FILE}")


@functools.cache
def _open(uri: str) -> "Store":
    # The import makes a million objects and no garbage; collecting during it takes most of a second.
    gc.disable()
    try:
        from skelexp.store.store import Store

        return Store(uri)
    finally:
        gc.freeze()
        gc.enable()
