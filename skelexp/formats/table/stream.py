"""Frames from lines that may never end. Nothing is kept but the frame being read."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import TextIO

import numpy as np

from skelexp.errors import DataError
from skelexp.formats.files import MAX_LINE, TITLE_LINES
from skelexp.formats.joints import match_joints
from skelexp.formats.rows import cells_of, is_heading, parse_row
from skelexp.formats.table.columns import tidy
from skelexp.formats.table.header import MAX_JOINTS, Header, splittings
from skelexp.skeleton import Array, Layout, joint_key

ORIGIN = "standard input"

_PATIENCE = 100  # frames within which every joint must have had a row
_NO_BRACKETS = str.maketrans("[]", "  ")  # makes a JSON array a row like any other

Frame = tuple[int, Array]
"""Its number, and its joints as (joints, axes)."""


@dataclass(frozen=True)
class _Row:
    frame: int | None
    joint: str | None
    """None where the row is a whole frame."""
    values: Sequence[float]


class Stream:
    """Reads a row a frame or a row a joint, with a table's header or none, into the joints of ``layout``."""

    def __init__(self, text: TextIO, layout: Layout, axes: int) -> None:
        self._lines = enumerate(iter(partial(text.readline, MAX_LINE), ""), 1)
        self._layout, self._axes = layout, axes
        self._header: Header | None = None
        self._width = self._line = 0
        self._keys: dict[str, str] = {}
        self.cut_off = False
        """Whether the last line was left out as unfinished."""

    def __iter__(self) -> Iterator[Frame]:
        try:
            rows = self._rows()
            if (first := next(rows, None)) is None:
                raise DataError(f"it ended before its first frame. {self._expected()}")
            yield from (self._by_frame if first.joint is None else self._by_joint)(chain([first], rows))
        except DataError as error:
            raise DataError(f"{ORIGIN}, line {max(self._line, 1)}: {error}") from None

    def _expected(self) -> str:
        joints, axes = len(self._layout.joints), " ".join("xyz"[: self._axes])
        return (
            f"Expected rows of `frame joint {axes}`; or a frame a row, as an optional frame number and"
            f" {axes} for the model's {joints} joints; or a table with a header"
        )

    def _rows(self) -> Iterator[_Row]:
        started = False
        for line, text in self._lines:
            self._line = line
            if len(text) == MAX_LINE:
                raise DataError(f"the line is over the limit of {MAX_LINE:,} characters")
            try:
                row = self._table_row(self._header, text, started) if self._header else self._plain_row(text)
            except DataError:
                # Only the next line can tell a damaged row from a stream that was cut off.
                if not started or any(rest.strip() for _, rest in self._lines):
                    raise
                self.cut_off = True
                return
            if row:
                started = True
                yield row

    def _plain_row(self, text: str) -> _Row | None:
        if not self._width and (header := Header.parse(text)):
            if header.axes != self._axes:
                raise DataError(f"it is {header.axes}D, but the model is {self._axes}D")
            self._header = header
            return None
        cells, whole = cells_of(text.translate(_NO_BRACKETS).strip()), len(self._layout.joints) * self._axes
        if not cells or (not self._width and self._line < TITLE_LINES and is_heading(cells)):
            return None
        if not self._width:
            self._width = len(cells) - (len(cells) != whole and not cells[-1])
            if self._width not in (2 + self._axes, whole, whole + 1):
                raise DataError(f"found {len(cells)} values. {self._expected()}")
        values = parse_row(cells, self._width, "as in the first row")
        if self._width == whole:
            return _Row(None, None, values)
        if self._width == whole + 1:
            return _Row(_whole(values[0], "frame"), None, values[1:])
        return _Row(_whole(values[0], "frame"), str(_whole(values[1], "joint")), values[2:])

    def _table_row(self, header: Header, text: str, started: bool) -> _Row | None:
        cells = next((cells for mark, cells in splittings(text) if mark == header.delimiter), [text])
        if header.is_filler(cells, first=not started):
            return None
        values = header.values(cells)
        frame = None if header.frame is None else _whole(values[0], "frame")
        points = values[len(header.order) :][: len(header.coordinates)]
        return _Row(
            frame, None if header.joints else self._key(cells[header.texts[header.roles["joint"]]]), points
        )

    def _key(self, spelling: str) -> str:
        if spelling not in self._keys:
            if len(self._keys) == MAX_JOINTS:
                raise DataError(f"over the limit of {MAX_JOINTS:,} joints")
            self._keys[spelling] = joint_key(tidy(spelling))
        return self._keys[spelling]

    def _by_frame(self, rows: Iterable[_Row]) -> Iterator[Frame]:
        order = match_joints(self._header.joints, self._layout).columns if self._header else slice(None)
        for count, row in enumerate(rows, 1):
            yield count if row.frame is None else row.frame, np.reshape(row.values, (-1, self._axes))[order]

    def _by_joint(self, rows: Iterable[_Row]) -> Iterator[Frame]:
        """A joint with no row in a frame is lost."""
        names: dict[str, None] = {}
        order: list[str] = []
        waiting = []
        lost = [np.nan] * self._axes
        for number, joints in _grouped(rows):
            waiting.append((number, joints))
            if not order or joints.keys() - names.keys():
                names |= dict.fromkeys(joints)
                try:
                    order = [list(names)[at] for at in match_joints(list(names), self._layout).columns]
                except DataError:
                    if order or len(waiting) == _PATIENCE:
                        raise
                    continue
            for number, joints in waiting:
                yield number, np.array([joints.get(name, lost) for name in order])
            waiting.clear()
        if waiting:
            match_joints(list(names), self._layout)


def _grouped(rows: Iterable[_Row]) -> Iterator[tuple[int, dict[str, Sequence[float]]]]:
    """A frame ends where the number changes or a joint comes again."""
    number, joints = 0, dict[str, Sequence[float]]()
    for row in rows:
        if joints and (row.frame != number or row.joint in joints):
            yield number, joints
            joints = {}
        number, joints[str(row.joint)] = row.frame or 0, row.values
        if len(joints) > MAX_JOINTS:
            raise DataError(f"frame {number} is over the limit of {MAX_JOINTS:,} joints")
    yield number, joints


def _whole(value: float, what: str) -> int:
    if not value.is_integer():
        raise DataError(f"the {what} must be a whole number, not {value:g}")
    return int(value)
