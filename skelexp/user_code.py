"""The user's own modules: representations and sources that lie in a project's folders."""

import importlib
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

_OURS = ("skelexp", "hydra_plugins", "__main__")


def add_folders(*folders: str | Path) -> None:
    """Make their modules importable, until the ``scope`` ends."""
    sys.path += [str(folder) for folder in folders if str(folder) not in sys.path]


def imported_from(folders: Sequence[Path]) -> dict[str, Path]:
    """The file of each module that was imported from one of these folders, by the module's name."""
    found = {}
    for name, module in list(sys.modules.items()):
        namespace = getattr(module, "__dict__", {})
        if name.partition(".")[0] not in _OURS and getattr(namespace.get("__spec__"), "origin", None):
            stem, file = name.replace(".", "/"), namespace.get("__file__")
            if any(file in (f"{folder}/{stem}.py", f"{folder}/{stem}/__init__.py") for folder in folders):
                found[name] = Path(str(file))
    return found


@contextmanager
def scope() -> Iterator[None]:
    """Around one command or call, so that the next one sees the files and the folder as they are then."""
    path, before = list(sys.path), set(sys.modules)
    importlib.invalidate_caches()
    try:
        yield
    finally:
        folders = [Path.cwd(), *(Path(folder) for folder in sys.path if folder not in path)]
        sys.path[:] = path
        tops = {name.partition(".")[0] for name in imported_from(folders).keys() - before}
        for name in sys.modules.keys() - before:
            if name.partition(".")[0] in tops:  # with its folder, which may have no __init__.py
                del sys.modules[name]
