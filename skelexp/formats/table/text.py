"""A user's table as columns of numbers, read a block of lines at a time."""

import csv
import io
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, count
from pathlib import Path
from typing import TextIO

import numpy as np
from numpy.typing import NDArray

from skelexp.errors import DataError
from skelexp.formats.files import TITLE_LINES, open_text
from skelexp.formats.rows import Rows
from skelexp.formats.table.header import EXPECTED, Header, tidy
from skelexp.skeleton import Array

MAX_TABLE_MB = 1000
_BLOCK_BYTES = 2**21
_LONGEST_HEADER = 2**19
_MOST_PROBLEMS = 100


@dataclass(frozen=True)
class TextColumn:
    codes: NDArray[np.int32]
    """For each row, an index into ``values``."""
    values: Sequence[str]


Block = tuple[Array, NDArray[np.int64], Sequence[TextColumn]]
"""Some rows' numbers, their lines and their text columns."""


@dataclass(frozen=True)
class Table:
    header: Header
    rows: Rows
    texts: dict[str, TextColumn]
    """By role. A column with no values is left out."""
    problems: list[str]
    """One for each row that was passed over."""


def find_header(path: Path, file: TextIO) -> tuple[Header | None, int]:
    """The header and its line."""
    for line in range(1, TITLE_LINES + 1):
        try:
            if header := Header.parse(file.readline(_LONGEST_HEADER)):
                return header, line
        except DataError as error:
            raise DataError(f"{path}, line {line}: {error}") from None
    return None, 1


def read_table(path: Path, *, alone: bool = False) -> Table:
    """``alone`` says that no other table follows, so that a small one is not worth importing Arrow for."""
    problems: list[str] = []
    with open_text(path, MAX_TABLE_MB) as file:
        header, line = find_header(path, file)
        if not header:
            cause = f"found no header with the columns {EXPECTED}" if file.tell() else "the file is empty"
            raise DataError(f"{path}, line 1: {cause}")
        spellings = {role: defaultdict[str, int](count().__next__) for role in header.texts}
        values, lines, codes = [], [], []
        bulk = not alone or path.stat().st_size > _BLOCK_BYTES / 2
        for numbers, places, texts in _blocks(path, file, header, line, problems, bulk):
            values.append(numbers)
            lines.append(places)
            pairs = zip(spellings.values(), texts, strict=True)
            codes.append(
                [
                    np.fromiter(map(known.__getitem__, text.values), np.int32)[text.codes]
                    for known, text in pairs
                ]
            )
    if not sum(map(len, lines)):
        raise DataError(problems[0] if problems else f"{path}, line {line}: no rows below the header")
    rows = Rows(path, np.concatenate(values), np.concatenate(lines))
    columns = {
        role: _text_column(rows, np.concatenate(parts), list(known))
        for (role, known), parts in zip(spellings.items(), zip(*codes, strict=True), strict=True)
    }
    return Table(
        header, rows, {role: column for role, column in columns.items() if any(column.values)}, problems
    )


def _text_column(rows: Rows, codes: NDArray[np.int32], spellings: list[str]) -> TextColumn:
    values: dict[str, int] = {}
    for code, spelling in enumerate(spellings):
        if "\N{REPLACEMENT CHARACTER}" in spelling:
            raise rows.error(
                (codes == code).argmax(), f"{spelling[:40]!r} is not UTF-8. Save the file as CSV UTF-8"
            )
    merged = np.array([values.setdefault(tidy(spelling), len(values)) for spelling in spellings], np.int32)
    return TextColumn(merged[codes], list(values))


def _blocks(
    path: Path, file: TextIO, header: Header, top: int, problems: list[str], bulk: bool
) -> Iterator[Block]:
    line = top
    while text := file.read(_BLOCK_BYTES) + file.readline():
        if bulk and (parsed := _at_once(text, header, line)):
            line += len(parsed[1])
            yield parsed
            continue
        block = io.StringIO(text).readlines()
        # A quoted cell may run on past the block's last line.
        reader = csv.reader(
            chain(block, file), delimiter=header.delimiter, skipinitialspace=True, strict=True
        )
        values, places, kept = [], [], []
        while reader.line_num < len(block):
            place = line + reader.line_num + 1
            try:
                cells = next(reader)
                if not header.is_filler(cells, first=place == top + 1):
                    values.append(header.values(cells))
                    places.append(place)
                    kept.append(cells)
            except (DataError, csv.Error) as error:
                cause = (
                    f"a quotation mark is out of place ({error})" if isinstance(error, csv.Error) else error
                )
                problems.append(f"{path}, line {place}: {cause}")
                if len(problems) >= _MOST_PROBLEMS:
                    raise DataError(
                        f"{problems[0]} (the first of {len(problems)} or more faulty rows)"
                    ) from None
        line += reader.line_num
        codes = np.arange(len(kept), dtype=np.int32)
        texts = [TextColumn(codes, [cells[column] for cells in kept]) for column in header.texts.values()]
        yield np.reshape(values, (-1, len(header.numbers))), np.array(places, np.int64), texts


def _at_once(block: str, header: Header, line: int) -> Block | None:
    """Arrow's parser, for a block of plain rows. None leaves the block to the slower, wordier way."""
    import pyarrow as pa
    from pyarrow import csv as arrow_csv

    if '"' in block and (block.count('"') % 2 or f'{header.delimiter} "' in block):
        return None
    numbers, texts = [str(n) for n in header.numbers], [str(n) for n in header.texts.values()]
    kinds = dict.fromkeys(numbers, pa.float64()) | dict.fromkeys(
        texts, pa.dictionary(pa.int32(), pa.string())
    )
    data, names = block.encode(), list(map(str, range(len(header.cells))))
    try:
        rows = arrow_csv.read_csv(
            pa.py_buffer(data),
            arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 1),
            arrow_csv.ParseOptions(delimiter=header.delimiter),
            arrow_csv.ConvertOptions(column_types=kinds, include_columns=list(kinds)),
        )
    except pa.ArrowInvalid:
        return None
    # An empty row or a line break in a cell would put the line numbers out.
    if len(rows) != block.count("\n") + (not block.endswith("\n")):
        return None
    (batch,) = rows.combine_chunks().to_batches()
    values = np.asarray(batch.select(numbers).to_tensor(null_to_nan=True))
    if np.isnan(values[np.isnan(values[:, 0])]).all(axis=1).any():
        return None
    columns = [
        TextColumn(np.from_dlpack(batch[n].indices).astype(np.int32), batch[n].dictionary.to_pylist())
        for n in texts
    ]
    return values, line + 1 + np.arange(len(rows)), columns
