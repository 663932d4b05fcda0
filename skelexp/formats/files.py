"""Find a data set's files among whatever else is in the folder, and open them."""

import io
import json
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import TextIO

from skelexp.errors import DataError
from skelexp.skeleton import natural_order

MAX_FILE_MB = 200
MAX_CLIPS = 20_000
TITLE_LINES = 50
"""How far down a header is looked for."""

# Hidden files, Office lock files and what archivers and notebooks leave.
_STRAY = re.compile(r"\.|~\$|__MACOSX$|__pycache__$|readme|licen[cs]e", re.IGNORECASE)


def find_files(root: Path, pattern: str) -> list[Path]:
    """The files at any depth whose whole name matches, in any letter case, in file-name order."""
    wanted = re.compile(pattern, re.IGNORECASE).fullmatch
    if root.is_file():
        return [root] if wanted(root.name) else []
    found, seen = [], set()
    for folder, folders, names in os.walk(root, onerror=_refuse_unreadable, followlinks=True):
        here = Path(folder)
        if (real := here.resolve()) in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not _STRAY.match(name))
        found += [here / name for name in names if wanted(name) and not _STRAY.match(name)]
    return sorted(found, key=lambda path: natural_order(path.name.lower()))


def _refuse_unreadable(error: OSError) -> None:
    if isinstance(error, PermissionError) and Path(error.filename).name != "lost+found":
        raise DataError(f"{error.filename}: {error.strerror}")


def refuse_too_many(clips: int, place: object) -> None:
    """Tuning takes time in the square of the number of clips."""
    if clips > MAX_CLIPS:
        raise DataError(
            f"{place}: {clips:,} clips pass the limit of {MAX_CLIPS:,} a data set. Use a part of them"
        )


def side_of(path: Path, root: Path) -> bool | None:
    """True in a Test folder and False in a Train folder, anywhere below the root."""
    for folder in reversed(path.relative_to(root).parts[:-1]):
        if (is_test := side_named(folder)) is not None:
            return is_test
    return None


def side_named(word: str) -> bool | None:
    return {"train": False, "training": False, "test": True, "testing": True}.get(word.strip().lower())


@contextmanager
def reading(path: Path, limit_mb: int = MAX_FILE_MB) -> Iterator[None]:
    """Refuse a file past the size limit, and word the system's errors."""
    try:
        if (size := path.stat().st_size / 1e6) > limit_mb:
            raise DataError(f"{path}: {size:,.0f} MB is over the limit of {limit_mb:,} MB a file")
        yield
    except OSError as error:
        raise DataError(f"{path}: {error.strerror or error}") from None


@contextmanager
def open_text(path: Path, limit_mb: int = MAX_FILE_MB) -> Iterator[TextIO]:
    """UTF-8 or UTF-16, with any line ends."""
    with reading(path, limit_mb), path.open("rb") as file:
        yield io.TextIOWrapper(file, json.detect_encoding(file.peek(4)), errors="replace")


def read_lines(path: Path) -> list[str]:
    with open_text(path) as file:
        return file.read().split("\n")


def first_bytes(path: Path) -> bytes:
    """Enough to tell a file's format."""
    with reading(path, sys.maxsize), path.open("rb") as file:
        return file.read(2**19)


def first_lines(start: bytes) -> list[str]:
    text = io.TextIOWrapper(io.BytesIO(start), json.detect_encoding(start), errors="replace")
    return list(islice(text, TITLE_LINES))
