"""Names, numbers and lists as a sentence needs them."""

import math
import re
import unicodedata
from collections.abc import Iterable

from skelexp.display.terminal import printable

DASH = "\N{EN DASH}"


def one_line(text: str) -> str:
    """Fit to be typeset. A byte order mark would crash Matplotlib's PDF writer."""
    return printable(re.sub(r"\s+", " ", unicodedata.normalize("NFC", text).replace("\ufeff", "")))


def symbol(name: str) -> str:
    """A setting that is named after a Greek letter is printed as that letter."""
    try:
        return unicodedata.lookup(f"GREEK SMALL LETTER {name}")
    except KeyError:
        return name


def spelled_out(cell: str) -> str:
    """For a terminal, which may have neither Greek letters nor dashes."""
    if len(cell) == 1 and unicodedata.name(cell, "").startswith("GREEK SMALL LETTER"):
        return unicodedata.name(cell).split()[-1].lower()
    return cell.replace(DASH, "-")


def listed(items: Iterable[object]) -> str:
    *most, last = map(str, items)
    return f"{', '.join(most)} and {last}" if most else last


def points(fraction: float) -> str:
    return f"{100 * fraction:.1f}"


def exact(value: float) -> str:
    """With every digit, so that it can be typed into LIBSVM's tools."""
    return repr(float(value)).removesuffix(".0")


def exponent(value: float) -> str:
    return f"{math.log2(value):.4g}".replace("-", "\N{MINUS SIGN}")
