"""The type of the figures: like the paper's Times, with other fonts for the letters that it lacks."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import matplotlib.style
from matplotlib.font_manager import fontManager, get_font

_SHIPPED = ("STIXGeneral", "DejaVu Sans")  # with Matplotlib
_STYLE = {
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.linewidth": 0.6,
    "xtick.major.width": 0.6,
    "ytick.major.width": 0.6,
    "lines.linewidth": 1.1,
    "lines.markersize": 3.5,
    "legend.frameon": False,
    "text.parse_math": False,  # a name such as $x^2$ is text
    "savefig.dpi": 300,
}


def covering(text: str) -> tuple[dict[str, str], set[str]]:
    """Files by family of the installed fonts that the text needs, and the letters that none has."""
    upright = [f for f in fontManager.ttflist if f.style == "normal" and f.weight == 400]
    shipped = [font for name in _SHIPPED for font in upright if font.name == name]
    others = sorted((f for f in upright if not f.name.startswith("Last")), key=lambda font: font.name)
    files, lacking = {}, {letter for letter in text if letter.isprintable()}
    for font in [*shipped, *others]:
        with suppress(OSError, RuntimeError):  # removed since Matplotlib listed it, or unreadable
            found = {letter for letter in lacking if get_font(font.fname).get_char_index(ord(letter))}
            if found:
                files[font.name] = font.fname
                lacking -= found
    return files, lacking


@contextmanager
def styled(text: str) -> Iterator[None]:
    """For drawing and saving figures that may show this text, whatever the user's matplotlibrc says."""
    files = covering(text)[0]
    # Publishers refuse Type 3 fonts, but Type 42 holds TrueType outlines only.
    truetype = all(file.lower().endswith(".ttf") for file in files.values())
    style: dict[str, Any] = _STYLE | {
        "font.family": list(dict.fromkeys([*_SHIPPED, *files])),
        "pdf.fonttype": 42 if truetype else 3,
    }
    with matplotlib.style.context(["default", style]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph|Matplotlib currently does not support")  # said once, by us
        yield
