"""The settings of the ``svm`` group."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np

from skelexp.errors import ConfigError
from skelexp.options import Between, Options
from skelexp.skeleton import Array

Auto = Literal["auto"]
Positive = Annotated[float, Between(1e-12, 1e12)]
Exponents = Sequence[Annotated[float, Between(-39, 39)]]

# The grid is that of LIBSVM's grid.py.
_DEFAULTS = {"scaling": "sqrt", "multiclass": "ovo", "log2_C": (-5, 15, 2), "log2_gamma": (-15, 3, 2)}
_MOST_STEPS = 100


@dataclass(kw_only=True)
class SVM(Options):
    """A C-SVM. ``conf/svm/rbf.yaml`` explains each setting."""

    group = "svm"

    kernel: Literal["rbf", "linear"] = "rbf"
    C: Auto | Positive = "auto"
    gamma: Auto | Positive = "auto"
    multiclass: Literal["auto", "ovo", "ovr"] = "auto"
    class_weight: Literal["balanced"] | Sequence[Positive] | None = None
    scaling: Literal["auto", "sqrt", "minmax", "standard", "none"] = "auto"
    log2_C: Auto | Exponents = "auto"
    log2_gamma: Auto | Exponents = "auto"
    memory_mb: Annotated[float, Between(0, 1e6)] = 1024

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("log2_C", "log2_gamma"):
            span = getattr(self, name)
            if span != "auto" and not (
                len(span) == 3 and span[2] > 0 and 0 <= (span[1] - span[0]) / span[2] < _MOST_STEPS
            ):
                raise ConfigError(
                    f"svm.{name} must be [first,last,step], rising in at most {_MOST_STEPS} steps, not {span}"
                )

    def resolved(self, defaults: Mapping[str, Any]) -> "SVM":
        """With the representation's defaults, or else the usual ones, in place of ``auto``."""
        advice = _DEFAULTS | dict(defaults)
        return self.replace(
            **{name: value for name, value in advice.items() if getattr(self, name) == "auto"}
        )

    @property
    def Cs(self) -> Array:
        return _axis(self.C, self.log2_C)

    @property
    def gammas(self) -> Array:
        return np.ones(1) if self.kernel == "linear" else _axis(self.gamma, self.log2_gamma)

    def at(self, C: float, gamma: float) -> "SVM":
        return self.replace(C=float(C), gamma="auto" if self.kernel == "linear" else float(gamma))


def _axis(value: Any, span: Any) -> Array:
    if value != "auto":
        return np.array([float(value)])
    first, last, step = span
    return 2.0 ** np.arange(first, last + step / 1000, step)
