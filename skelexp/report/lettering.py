"""Words in scripts that pdfLaTeX cannot set, as pages of a PDF. They can still be searched and copied."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure

from skelexp.report.figures import text_width
from skelexp.report.fonts import styled

# In points; the template's \lettering scales them to the size of the text around.
_SIZE, _HEIGHT, _DEPTH = 10, 16, 5


def save_lettering(words: Sequence[str], path: Path) -> None:
    with styled("".join(words)), PdfPages(path, metadata={"CreationDate": None}) as pages:
        for word in words:
            page = Figure(figsize=((text_width(word, _SIZE) + 0.3) / 72, _HEIGHT / 72), frameon=False)
            page.text(0, _DEPTH / _HEIGHT, word, size=_SIZE)
            pages.savefig(page)
