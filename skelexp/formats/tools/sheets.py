"""Delimited text with several rows of heading above its numbers."""

import csv
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from skelexp.errors import DataError
from skelexp.formats.files import open_text
from skelexp.formats.rows import Rows, number
from skelexp.skeleton import Indices

MAX_SHEET_MB = 1000
MARK = r'"?[ ]*(?P<mark>[,;\t|])[ ]*"?'
"""For a signature: what lies between two cells."""


def signature(pattern: str) -> re.Pattern[str]:
    """What a format's first row starts with. It must hold ``MARK``."""
    return re.compile(rf'(?:^|(?<=\r))[ ]*"?{pattern}', re.IGNORECASE | re.MULTILINE)


@dataclass(frozen=True)
class Words:
    """A column of text."""

    codes: Indices
    values: list[str]


class Sheet:
    """Read from the top down: some ``heading`` rows, then the ``body``."""

    def __init__(self, path: Path, first_row: re.Pattern[str], missing: str) -> None:
        """Whatever lies above the ``first_row`` is passed over. Without one, ``missing`` is the cause."""
        with open_text(path, MAX_SHEET_MB) as file:
            self.text = file.read()
        found = first_row.search(self.text)
        if not found:
            raise DataError(f"{path}: {missing}")
        self.path, self.mark, self.at = path, found["mark"], found.start()
        self.line = self.text.count("\n", 0, self.at)

    def error(self, cause: object) -> DataError:
        return DataError(f"{self.path}, line {self.line}: {cause}")

    def heading(self) -> list[str]:
        """The next row that is not empty."""
        while self.at < len(self.text):
            end = self.text.find("\n", self.at) + 1 or len(self.text)
            line, self.at = self.text[self.at : end], end
            self.line += 1
            if any(cells := self._cells(line)):
                return cells
        raise self.error("the file ends before its numbers begin. Is it cut short?")

    def peek(self) -> list[str]:
        at, line = self.at, self.line
        cells = self.heading()
        self.at, self.line = at, line
        return cells

    def body(
        self, numbers: Sequence[int], words: Sequence[int] = (), *, ragged: bool = False
    ) -> tuple[Rows, list[Words]]:
        """These columns of the remaining rows. A ``ragged`` format may leave off a row's last empty cells."""
        width = len(self.peek())
        text = self.text[self.at :]
        self.text = ""
        needed = max([*numbers, *words]) + 1
        if width >= needed and (parsed := self._at_once(text, width, numbers, words)):
            return parsed
        values, lines, texts = [], [], []
        rows = text.split("\n")
        for place, row in enumerate(rows, 1):
            self.line += 1
            if not any(cells := self._cells(row)):
                continue
            if len(cells) < needed and (not ragged or place == len(rows)):
                raise self.error(f"expected {needed} values, found {len(cells)}. Is the file cut short?")
            if any(cells[max(width, needed) :]):
                raise self.error(f"expected {max(width, needed)} values, found {len(cells)}")
            cells += [""] * (needed - len(cells))
            try:
                values.append(np.array([number(cells[column]) for column in numbers]))
            except DataError as error:
                raise self.error(error) from None
            lines.append(self.line)
            texts.append([cells[column] for column in words])
        columns = [np.unique(column, return_inverse=True) for column in zip(*texts, strict=True)]
        return Rows(self.path, np.array(values), lines), [Words(c, found.tolist()) for found, c in columns]

    def _cells(self, line: str) -> list[str]:
        try:
            cells = next(csv.reader([line], delimiter=self.mark, skipinitialspace=True), [])
        except csv.Error as error:
            raise self.error(error) from None
        return [cell.strip() for cell in cells]

    def _at_once(
        self, text: str, width: int, numbers: Sequence[int], words: Sequence[int]
    ) -> tuple[Rows, list[Words]] | None:
        """Arrow's parser, for plain rows. None leaves them to the slower way, which can name a line."""
        import pyarrow as pa
        from pyarrow import csv as arrow_csv

        data = text.encode()
        begin = len(data[:99]) - len(data[:99].lstrip(b"\n"))
        end = len(data) - len(data[-99:]) + len(data[-99:].rstrip(b"\n"))
        kinds = dict.fromkeys(map(str, numbers), pa.float64())
        kinds |= dict.fromkeys(map(str, words), pa.dictionary(pa.int32(), pa.string()))
        try:
            table = arrow_csv.read_csv(
                pa.py_buffer(data)[begin:end],
                arrow_csv.ReadOptions(
                    column_names=list(map(str, range(width))), use_threads=False, block_size=len(data) + 1
                ),
                arrow_csv.ParseOptions(delimiter=self.mark, ignore_empty_lines=False),
                arrow_csv.ConvertOptions(column_types=kinds, include_columns=list(kinds)),
            )
        except pa.ArrowInvalid:
            return None
        (batch,) = table.combine_chunks().to_batches()
        values = np.array(batch.select(range(len(numbers))).to_tensor(null_to_nan=True))
        if np.isnan(values[np.isnan(values[:, 0])]).all(axis=1).any():
            return None  # Empty rows.
        columns = [batch[str(column)] for column in words]
        return Rows(self.path, values, self.line + begin + 1 + np.arange(len(values))), [
            Words(
                np.from_dlpack(each.indices).astype(np.intp), [v.strip() for v in each.dictionary.to_pylist()]
            )
            for each in columns
        ]


def in_frame_order(rows: Rows) -> tuple[Rows, np.ndarray]:
    """The rows sorted by their first column, the frame's number; and those numbers."""
    ids = rows.whole(0, "frame number")
    if (np.diff(ids) <= 0).any():
        order = np.argsort(ids, kind="stable")
        rows, ids = rows[order], ids[order]
        if (twice := np.flatnonzero(np.diff(ids) == 0)).size:
            raise rows.error(twice[0] + 1, f"a second row for frame {ids[twice[0]]}")
    return rows, ids
