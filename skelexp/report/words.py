"""Names, numbers and lists as a sentence needs them."""

import math
import re
import unicodedata
from collections.abc import Iterable

from skelexp.display.terminal import printable

GAMMA = "\N{GREEK SMALL LETTER GAMMA}"
DASH = "\N{EN DASH}"


def one_line(text: str) -> str:
    """Fit to be typeset. A byte order mark would crash Matplotlib's PDF writer."""
    return printable(re.sub(r"\s+", " ", unicodedata.normalize("NFC", text).replace("\ufeff", "")))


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
