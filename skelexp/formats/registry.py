"""Which format a file is in, and which files under a folder are recordings."""

import functools
import importlib
import pkgutil
from collections.abc import Sequence
from pathlib import Path

from skelexp.errors import DataError
from skelexp.formats.base import Format
from skelexp.formats.files import first_bytes, first_lines
from skelexp.formats.table import recordings
from skelexp.formats.table.header import EXPECTED
from skelexp.skeleton import Recording


@functools.cache
def formats() -> list[Format]:
    """The ``FORMAT`` or ``FORMATS`` of every module here, so that a new format is one new file."""
    found = pkgutil.iter_modules([str(Path(__file__).parent)], "skelexp.formats.")
    modules = [importlib.import_module(module.name) for module in found]
    single = [module.FORMAT for module in modules if hasattr(module, "FORMAT")]
    listed = [each for module in modules for each in getattr(module, "FORMATS", ())]
    return sorted([*listed, *single, recordings.FORMAT], key=lambda each: each.general)


def format_of(path: Path) -> Format | None:
    """The content decides. The suffix only says which formats are asked first."""
    start, suffix = first_bytes(path), path.suffix.lower()
    ordered = sorted(formats(), key=lambda each: suffix not in each.suffixes)
    return next((each for each in ordered if each.fits(path, start)), None)


def read_recordings(path: Path) -> Sequence[Recording]:
    """All that a file holds, or a folder with a file for each frame. Damage is a DataError."""
    if path.is_dir():
        kinds = (format_of(file) for file in sorted(path.iterdir()) if file.is_file())
        if found := next((each for each in kinds if each and each.file_a_frame), None):
            return found.read(path)
        raise DataError(f"{path} is a folder, not a recording")
    if found := format_of(path):
        return found.read(path)
    if not "".join(first_lines(first_bytes(path))).strip():
        raise DataError(f"{path}, line 1: the file is empty")
    raise DataError(f"{path}, line 1: not a known skeleton format, nor a table with the columns {EXPECTED}")
