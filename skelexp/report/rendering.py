"""Filling a template so that nothing can be left unescaped: every value passes through ``escape``."""

from collections.abc import Callable
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

_ROMAN = {100: "C", 90: "XC", 50: "L", 40: "XL", 10: "X", 9: "IX", 5: "V", 4: "IV", 1: "I"}


class Raw(str):
    """Already in the target's language."""


def roman(number: int) -> str:
    """IEEEtran numbers tables so, and the author's "Table II" must mean the same in every format."""
    return next((letters + roman(number - step) for step, letters in _ROMAN.items() if number >= step), "")


def render(template: str, escape: Callable[[str], str], **values: Any) -> str:
    """Templates write ``<< value >>`` and ``<% statement %>``, since LaTeX is full of braces."""
    environment = Environment(
        "<%",
        "%>",
        "<<",
        ">>",
        "<#",
        "#>",
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        loader=PackageLoader(__package__),
        undefined=StrictUndefined,
        finalize=lambda value: value if isinstance(value, Raw) else escape(str(value)),
    )
    environment.tests["a"] = lambda value, kind: type(value).__name__ == kind
    environment.filters |= {"roman": roman, "raw": Raw}
    return environment.get_template(template).render(values)
