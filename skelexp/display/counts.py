"""The count and tempo of one person's repetitions, in words."""

from collections.abc import Sequence
from itertools import groupby, pairwise
from statistics import median

from skelexp.display.labels import Row, title_of
from skelexp.display.terminal import printable
from skelexp.wording import counted


def count_line(who: Row, rows: Sequence[Row]) -> str:
    """Rows from a model are counted by their label."""
    by_label: dict[str, list[Row]] = {}
    for row in rows:
        by_label.setdefault(row.get("label", ""), []).append(row)
    parts = [_count(own, label) for label, own in by_label.items()]
    return printable(f"{title_of(who)}: {'; '.join(parts) or 'no repetitions'}.")


def _count(rows: Sequence[Row], label: str) -> str:
    words = counted(len(rows), "repetition")
    if label:
        words += f" of {label}"
    sets = [list(own) for _, own in groupby(rows, lambda row: row["set"])]
    if 1 < len(sets) < len(rows):
        words += f" in sets of {', '.join(str(len(own)) for own in sets)}"
    timed = rows[0].get("start") is not None
    start = "start" if timed else "first_frame"
    periods = [later[start] - earlier[start] for own in sets for earlier, later in pairwise(own)]
    if not periods or (period := median(periods)) <= 0:
        return words
    if timed:
        return f"{words}, one every {period:.2f} s ({60 / period:.1f} a minute)"
    return f"{words}, one every {period:.0f} frames"
