"""Timelines as a picture: for each recording, a lane for each activity found in it."""

import io
import warnings
from collections.abc import Mapping, Sequence
from typing import Any

from matplotlib import rc_context
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from skelexp.display.labels import Row
from skelexp.display.terminal import printable

_COLOURS = [f"C{index}" for index in range(10) if index != 7]  # grey is for no activity


def timeline_picture(timelines: Mapping[str, Sequence[Row]], kind: str) -> bytes:
    """``timelines`` holds rows by title. ``kind`` is png, svg or pdf."""
    lanes = [
        {row["number"]: row["label"] for row in sorted(rows, key=lambda row: row["number"] is not None)}
        for rows in timelines.values()
    ]
    heights = [0.9 + 0.28 * len(names) for names in lanes]
    buffer = io.BytesIO()
    # Names stay text, and the same timeline gives the same bytes.
    with rc_context({"text.parse_math": False, "svg.hashsalt": "skelexp"}), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = Figure((11, sum(heights)), dpi=110, layout="constrained")
        panels = figure.subplots(len(lanes), squeeze=False, height_ratios=heights)[:, 0]
        for panel, (title, rows), names in zip(panels, timelines.items(), lanes, strict=True):
            _draw(panel, ("[synthetic model] " if rows[0]["synthetic"] else "") + title[-100:], rows, names)
        undated = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}[kind]
        figure.savefig(buffer, format=kind, metadata=undated)
    return buffer.getvalue()


def _draw(panel: Any, title: str, rows: Sequence[Row], names: Mapping[int | None, str]) -> None:
    for lane, number in enumerate(names):
        own = [row for row in rows if row["number"] == number]
        bars = [(row["first_frame"], row["last_frame"] - row["first_frame"] + 1) for row in own]
        colour = "0.8" if number is None else _COLOURS[number % len(_COLOURS)]
        panel.broken_barh(bars, (lane - 0.36, 0.72), color=colour, linewidth=0)
    panel.set_yticks(range(len(names)), [printable(name)[:32] for name in names.values()])
    panel.set(xlim=(rows[0]["first_frame"], rows[-1]["last_frame"] + 1), ylim=(len(names) - 0.5, -0.5))
    panel.set_xlabel("frame")
    panel.set_title(printable(title), loc="left", fontsize=11)
    panel.xaxis.set_major_locator(MaxNLocator(integer=True))
    panel.ticklabel_format(axis="x", style="plain", useOffset=False)
    panel.grid(color="0.92")
    panel.set_axisbelow(True)
    panel.spines[["top", "right"]].set_visible(False)
