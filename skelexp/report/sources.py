"""skelexp's own code as an installable folder, whether it runs from a checkout or from a wheel."""

import inspect
import json
import tomllib
from collections.abc import Mapping
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import skelexp
from skelexp.report.rendering import render
from skelexp.resources import CONF

_PACKAGE = Path(skelexp.__file__).resolve().parent


def source_of(definition: Any, own_files: Mapping[str, Path] | None = None) -> str:
    """Where an archive has the file that defines this class or function; else the name of its module."""
    path = Path(inspect.getfile(definition)).resolve()
    if path.is_relative_to(_PACKAGE):
        return f"code/{path.relative_to(_PACKAGE.parent).as_posix()}"
    places = (place for place, file in (own_files or {}).items() if file.resolve() == path)
    return next(places, definition.__module__)


def source_files() -> dict[str, Path | bytes]:
    """By their place in the folder, which is laid out as a checkout is."""
    root = _PACKAGE.parent
    code = [path for path in _PACKAGE.rglob("[!.]*") if path.is_file() and "__pycache__" not in path.parts]
    code = [path for path in code if not path.is_relative_to(CONF)]
    code += (root / "hydra_plugins").glob("skelexp_*.py")
    files: dict[str, Path | bytes] = {path.relative_to(root).as_posix(): path for path in code}
    files |= {f"conf/{path.relative_to(CONF).as_posix()}": path for path in CONF.rglob("[!.]*.*")}
    if CONF.parent == root:
        project = tomllib.loads((root / "pyproject.toml").read_text("utf-8"))["project"]
        python, needs = project["requires-python"], project["dependencies"]
        files |= {path.name: path for path in root.glob("LICENSE*")}
    else:
        wheel = distribution("skelexp")
        python = wheel.metadata["Requires-Python"]
        needs = [need for need in wheel.requires or [] if "extra ==" not in need]
        files |= {f.name: Path(f.locate()) for f in wheel.files or [] if f.name.startswith("LICENSE")}
    values = {"version": skelexp.__version__, "python": python, "needs": needs}
    return files | {"pyproject.toml": render("pyproject.toml.j2", json.dumps, **values).encode()}
