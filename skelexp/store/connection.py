"""Opening the store, which is when MLflow is imported."""

import gc
import importlib
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from skelexp.errors import TrackingError

if TYPE_CHECKING:
    from skelexp.store.store import Store

_DEFAULT_FILE = "mlflow.db"
_MODULE = "skelexp.store.store"


def open_store(*, create: bool = True) -> "Store":
    """``MLFLOW_TRACKING_URI``, or else ``./mlflow.db``, as they are now. Keep it for one job at most."""
    uri = os.environ.get("MLFLOW_TRACKING_URI")
    if not (uri or create or Path(_DEFAULT_FILE).exists()):
        raise TrackingError(f"no runs here: {Path.cwd()} has no {_DEFAULT_FILE}. Make one with `skelexp`")
    if _MODULE not in sys.modules:
        # The import makes a million objects and no garbage; collecting during it takes most of a second.
        gc.disable()
        try:
            importlib.import_module(_MODULE)
        finally:
            gc.freeze()
            gc.enable()
    return importlib.import_module(_MODULE).Store(uri or f"sqlite:///{_DEFAULT_FILE}")
