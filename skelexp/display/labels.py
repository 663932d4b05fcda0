"""Rows of predictions as a table, CSV or JSON lines."""

import json
import sys
from collections.abc import Iterable, Mapping
from itertools import chain
from typing import Any

from skelexp.display.sheets import csv_bytes
from skelexp.display.terminal import percent, printable, table

SYNTHETIC = "This model was trained on synthetic demo data: its labels say nothing of real recordings."

Row = Mapping[str, Any]


def print_rows(rows: Iterable[Row], form: str, *, live: bool = False) -> None:
    """``live`` rows are printed as they come, also in a table."""
    rows = iter(rows)
    if (first := next(rows, None)) is None:
        return
    rows = chain([first], rows)
    if form == "json":
        lines: Iterable[str] = map(json.dumps, rows)
    elif form == "csv":
        records = chain[Iterable[Any]]([first.keys()], (row.values() for row in rows))
        lines = (csv_bytes([record]).decode(errors="replace")[:-1] for record in records)
    else:
        lines = _live_table(rows) if live else [_table(list(rows))]
    for line in lines:
        print(line)
        sys.stdout.flush()


def by_recording(rows: Iterable[Row]) -> dict[str, list[Row]]:
    groups: dict[str, list[Row]] = {}
    for row in rows:
        title = row["file"] + ("" if row["clip"].lower() in row["file"].lower() else f": {row['clip']}")
        groups.setdefault(title, []).append(row)
    return groups


def _confidence(row: Row) -> str:
    return "" if row["confidence"] is None else percent(row["confidence"])


def _table(rows: list[Row]) -> str:
    several_in_a_file = len({row["file"] for row in rows}) < len({(row["file"], row["clip"]) for row in rows})
    hidden = {"number", "confidence", "synthetic"} | (set() if several_in_a_file else {"clip"})
    shown = [name for name in rows[0] if name not in hidden]
    cells = [[*(row[name] for name in shown), _confidence(row)] for row in rows]
    return table(cells, [*(name.replace("_", " ") for name in shown), "confidence"])


def _live_table(rows: Iterable[Row]) -> Iterable[str]:
    yield "first frame  last frame  confidence  label"
    for row in rows:
        frames = f"{row['first_frame']:>11}  {row['last_frame']:>10}"
        yield f"{frames}  {_confidence(row):>10}  {printable(row['label'])}"
