"""A document as Markdown that also reads well as plain text."""

import re

from tabulate import tabulate

from skelexp.display.terminal import printable
from skelexp.report.document import Document, Table
from skelexp.report.rendering import Raw, render

README = "README.md"


def _escaped(text: str) -> str:
    # An underscore inside a word means nothing, and hip_center should stay legible.
    return re.sub(r"[\\`*\[\]<>&|$~#@]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", printable(text))


def _grid(table: Table) -> Raw:
    header, *rows = ([_escaped(cell) for cell in row] for row in (table.header, *table.rows))
    align = ["left", *["right"] * (len(header) - 1)]
    return Raw(tabulate(rows, header, "pipe", disable_numparse=True, colalign=align))


def readme(document: Document) -> bytes:
    text = render("readme.md.j2", _escaped, document=document, grid=_grid, printable=printable)
    return re.sub(r"\n{3,}", "\n\n", text).encode()
