"""The settings that give a grid its axes."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

import numpy as np

from skelexp.errors import ConfigError
from skelexp.options import Between
from skelexp.skeleton import Array

Auto = Literal["auto"]
Positive = Annotated[float, Between(1e-12, 1e12)]
Exponents = Sequence[Annotated[float, Between(-39, 39)]]

_MOST_STEPS = 100


def check_spans(**spans: Any) -> None:
    for name, span in spans.items():
        if span != "auto" and not (
            len(span) == 3 and span[2] > 0 and 0 <= (span[1] - span[0]) / span[2] < _MOST_STEPS
        ):
            raise ConfigError(
                f"svm.{name} must be [first,last,step], rising in at most {_MOST_STEPS} steps, not {span}"
            )


def axis(value: Any, span: Any) -> Array:
    """The one value that was given, or else the span's powers of two."""
    if value != "auto":
        return np.array([float(value)])
    first, last, step = span
    return 2.0 ** np.arange(first, last + step / 1000, step)
