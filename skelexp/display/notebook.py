"""HTML for a notebook's cell."""

import base64
import html
from collections.abc import Sequence
from typing import Any


def table(rows: Sequence[Sequence[Any]], headers: Sequence[str]) -> str:
    from tabulate import tabulate  # a single run never needs it, and it is slow to import

    return tabulate(rows, headers, tablefmt="html", disable_numparse=True)  # it escapes the cells


def text(lines: str) -> str:
    return f'<pre style="white-space:pre-wrap">{html.escape(lines)}</pre>'


def picture(png: bytes, name: str) -> str:
    return f'<img alt="{html.escape(name)}" src="data:image/png;base64,{base64.b64encode(png).decode()}">'


def side_by_side(*parts: str) -> str:
    return f'<div style="display:flex;flex-wrap:wrap;gap:2em;align-items:start">{"".join(parts)}</div>'
