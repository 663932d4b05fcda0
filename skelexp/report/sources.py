"""skelexp's own code as an installable folder, whether it runs from a checkout or from a wheel."""

import json
import tomllib
from importlib.metadata import distribution
from pathlib import Path

import skelexp
from skelexp.report.rendering import render
from skelexp.resources import CONF

_PACKAGE = Path(skelexp.__file__).resolve().parent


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
