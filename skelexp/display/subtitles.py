"""Timelines as subtitles, which any video player shows over the video."""

import html
from collections.abc import Sequence

from skelexp.display.labels import Row, caption
from skelexp.display.terminal import printable


def subtitles(rows: Sequence[Row], kind: str) -> bytes:
    """For labelled rows with times. ``kind`` is srt (SubRip) or vtt (WebVTT)."""
    mark = "," if kind == "srt" else "."
    cues = ["WEBVTT\n"] if kind == "vtt" else []
    for number, row in enumerate(sorted(rows, key=lambda row: row["start"]), 1):
        text = printable(f"{row['track']}: {caption(row)}") if "track" in row else caption(row)
        # Players read tags in both, and only WebVTT has escapes.
        text = html.escape(text, quote=False) if kind == "vtt" else text.translate(_NO_TAGS)
        cues.append(f"{number}\n{_clock(row['start'], mark)} --> {_clock(row['end'], mark)}\n{text}\n")
    return "\n".join(cues).encode()


_NO_TAGS = str.maketrans("<>{}", "\N{FULLWIDTH LESS-THAN SIGN}\N{FULLWIDTH GREATER-THAN SIGN}()")


def _clock(seconds: float, mark: str) -> str:
    whole, milliseconds = divmod(max(round(1000 * seconds), 0), 1000)
    return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}{mark}{milliseconds:03}"
