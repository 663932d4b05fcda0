"""The paper as one HTML file, with its pictures inside and no script."""

import base64
import html
from pathlib import Path

from skelexp.report.document import Document, Figure, Table
from skelexp.report.rendering import render

PAGE = "report.html"


def _letters(table: Table) -> int:
    """The width in digits that a table needs if its cells may wrap only between words."""
    columns = zip(table.header, *table.rows, strict=True)
    longest = (
        max((len(word) for cell in column for word in str(cell).split()), default=0) for column in columns
    )
    return round(sum(0.92 * letters + 1 for letters in longest))  # a digit is wider than most letters


def write_page(document: Document, folder: Path) -> None:
    """The figures must be in the folder already."""

    def encoded(figure: Figure) -> str:
        return base64.b64encode((folder / "figures" / f"{figure.stem}.png").read_bytes()).decode()

    widths = sorted({_letters(table) for table in document.every(Table)})
    page = render(
        "page.html.j2", html.escape, document=document, encoded=encoded, letters=_letters, table_widths=widths
    )
    (folder / PAGE).write_text(page, "utf-8")
