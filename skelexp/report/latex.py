"""The paper as LaTeX source, for pdfLaTeX with its standard fonts."""

import re
from pathlib import Path

from skelexp.report.document import Document
from skelexp.report.lettering import save_lettering
from skelexp.report.rendering import Raw, render
from skelexp.report.words import one_line

PAPER = "paper.tex"
_GAMMA = "\N{GREEK SMALL LETTER GAMMA}"

_COMMANDS = (
    {letter: f"\\{letter}" for letter in "#$%&_{}"}
    # Braced, lest they be read as an argument of what comes before.
    | {letter: f"{{{letter}}}" for letter in "[]*"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        '"': r"\textquotedbl{}",
        "`": r"\textasciigrave{}",
        _GAMMA: r"\ensuremath{\gamma}",
        "\N{MINUS SIGN}": r"\ensuremath{-}",
        "₂": r"\textsubscript{2}",
    }
)
# What Times has in the T1 and TS1 encodings: ASCII, most European letters, and some punctuation.
_NATIVE = (
    r" -~\xa1-\xa3\xa7\xa9\xab\xb0\xb1\xbb\xbf-\u0125\u0128-\u0131\u0134-\u0137\u0139-\u013e\u0141-\u0148"
    r"\u014c-\u0165\u0168-\u017e\u2013\u2014\u2018\u2019\u201c-\u201e\u2026"
)
_RIGHT_TO_LEFT = r"[\u0590-\u08ff]{1,30}"
_PIECE = re.compile(
    rf"(?P<unspaced>[\u2e80-\u9fff\uff00-\uffef])"  # Chinese and Japanese lines break anywhere
    rf"|(?P<foreign>{_RIGHT_TO_LEFT}(?: {_RIGHT_TO_LEFT}){{0,3}}"
    rf"|[^{_NATIVE}{_GAMMA}\u2212₂\u2e80-\u9fff][^{_NATIVE}\u2e80-\u9fff]{{0,19}}|{_GAMMA}[\u0370-\u03ff]{{1,19}})"
    r"|(?P<ligature>[-,'](?=[-,']))|."
)
_LONGEST_WORD = 20


class Escaper:
    """Text as LaTeX. What pdfLaTeX has no font for is collected, to be set as small pictures of words."""

    def __init__(self) -> None:
        self.foreign: dict[str, int] = {}

    def __call__(self, text: str) -> str:
        text = one_line(text)
        return re.sub(
            rf"([!-~]{{{_LONGEST_WORD + 1},}})|.+?(?=[!-~]{{{_LONGEST_WORD + 1}}}|$)", self._stretch, text
        )

    def _stretch(self, match: re.Match[str]) -> str:
        pieces = map(self._piece, _PIECE.finditer(match[0]))
        # A very long word, such as a path, may break anywhere rather than run into the next column.
        return (r"\anywhere{}" if match[1] else "").join(pieces)

    def _piece(self, match: re.Match[str]) -> str:
        if match.lastgroup in ("unspaced", "foreign"):
            picture = rf"\lettering{{{self.foreign.setdefault(match[0], len(self.foreign) + 1)}}}"
            return picture if match.lastgroup == "foreign" else picture + r"\anywhere{}"
        command = _COMMANDS.get(match[0], match[0])
        return command + "{}" if match.lastgroup == "ligature" else command


def write_paper(document: Document, folder: Path) -> str:
    """Returns the letters that were set as pictures."""
    escape = Escaper()

    def typed(text: str) -> Raw:
        """So that a command can be copied from the PDF."""
        return Raw(escape(text).replace("'", r"\textquotesingle{}"))

    source = render("paper.tex.j2", escape, document=document, typed=typed)
    (folder / PAPER).write_text(source, "utf-8")
    if escape.foreign:
        save_lettering(list(escape.foreign), folder / "figures" / "lettering.pdf")
    return "".join(escape.foreign)
