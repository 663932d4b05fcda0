"""What the public sets' formats share."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from statistics import mode
from typing import Any

from skelexp.errors import DataError
from skelexp.formats.base import Format
from skelexp.formats.files import first_lines
from skelexp.formats.rows import cells_of, is_heading
from skelexp.formats.table.header import has_header
from skelexp.skeleton import Array, Recording
from skelexp.skeleton.builtin import builtin_layout


def text_format(
    name: str, width: int, read: Callable[[Path], Sequence[Recording]], suffix: str = ".txt"
) -> Format:
    def fits(path: Path, start: bytes) -> bool:
        return _row_width(start) == width and not has_header(start)

    return Format(name=name, suffixes=[suffix], fits=fits, read=read, general=True)


@lru_cache(1)
def _row_width(start: bytes) -> int:
    widths = []
    for text in first_lines(start):
        with suppress(DataError):
            if (cells := cells_of(text)) and not is_heading(cells):
                widths.append(len(cells) - (len(cells) in (6, 49, 62) and not cells[-1]))
    # Two formats start with counts. In the others the first row may be the damaged one.
    return mode(widths) if widths and widths[0] > 2 else next(iter(widths), 0)


def clip_name(path: Path) -> str:
    return re.sub(r"_skeleton(_proj|3d)?$", "", path.stem, flags=re.IGNORECASE)


def kinect_recording(path: Path, points: Array, **more: Any) -> Recording:
    usual: dict[str, Any] = {"name": clip_name(path), "layout": builtin_layout("kinect_v1")}
    return Recording(points=points, source=str(path), **usual | more)
