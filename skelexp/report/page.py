"""The paper as one HTML file, with its pictures inside and no script."""

import base64
import html
from pathlib import Path

from skelexp.report.document import Document, Figure
from skelexp.report.rendering import render

PAGE = "report.html"


def write_page(document: Document, folder: Path) -> None:
    """The figures must be in the folder already."""

    def encoded(figure: Figure) -> str:
        return base64.b64encode((folder / "figures" / f"{figure.stem}.png").read_bytes()).decode()

    (folder / PAGE).write_text(
        render("page.html.j2", html.escape, document=document, encoded=encoded), "utf-8"
    )
