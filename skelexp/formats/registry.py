"""Which format a file is in, and which files under a folder are recordings."""

import functools
import importlib
import pkgutil
from collections.abc import Iterable, Sequence
from pathlib import Path

from skelexp.errors import DataError
from skelexp.formats.base import Format
from skelexp.formats.files import first_bytes
from skelexp.skeleton import Recording


@functools.cache
def formats() -> list[Format]:
    """The ``FORMAT`` or ``FORMATS`` of every module here, so that a new format is one new file."""
    found = pkgutil.iter_modules([str(Path(__file__).parent)], "skelexp.formats.")
    modules = [importlib.import_module(module.name) for module in found]
    single = [module.FORMAT for module in modules if hasattr(module, "FORMAT")]
    listed = [each for module in modules for each in getattr(module, "FORMATS", ())]
    return sorted(listed + single, key=lambda each: each.general)


def format_of(path: Path) -> Format | None:
    """The content decides. The suffix only says which formats are asked first."""
    start, suffix = first_bytes(path), path.suffix.lower()
    ordered = sorted(formats(), key=lambda each: suffix not in each.suffixes)
    return next((each for each in ordered if each.fits(path, start)), None)


def inputs_among(files: Iterable[Path]) -> list[Path]:
    """The files with a known suffix. A folder stands for its files where each holds one frame."""
    suffixes = {suffix for each in formats() for suffix in each.suffixes}
    of_frames = {suffix for each in formats() if each.file_a_frame for suffix in each.suffixes}
    inputs, folders = [], set()
    for path in files:
        suffix = path.suffix.lower()
        if suffix not in suffixes or (path.parent, suffix) in folders:
            continue
        if suffix in of_frames and (found := format_of(path)) and found.file_a_frame:
            folders.add((path.parent, suffix))
            inputs.append(path.parent)
        else:
            inputs.append(path)
    return list(dict.fromkeys(inputs))


def read_recordings(path: Path) -> Sequence[Recording]:
    """All that a file holds, or a folder with a file for each frame. Damage is a DataError."""
    if path.is_dir():
        kinds = (format_of(file) for file in sorted(path.iterdir()) if file.is_file())
        if found := next((each for each in kinds if each and each.file_a_frame), None):
            return found.read(path)
        raise DataError(f"{path} is a folder, not a recording")
    if found := format_of(path):
        return found.read(path)
    raise DataError(f"{path}, line 1: not a known skeleton format")
