"""LIBSVM's C-SVM as a Classifier."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np

from skelexp.classifiers.base import Classifier, Examples, Fold
from skelexp.classifiers.machine import Machine
from skelexp.errors import ConfigError
from skelexp.options import Between
from skelexp.skeleton import Array, Indices

Auto = Literal["auto"]
Positive = Annotated[float, Between(1e-12, 1e12)]
Exponents = Sequence[Annotated[float, Between(-39, 39)]]

# The grid is that of LIBSVM's grid.py.
_DEFAULTS = {"scaling": "sqrt", "multiclass": "ovo", "log2_C": (-5, 15, 2), "log2_gamma": (-15, 3, 2)}
_MOST_STEPS = 100


@dataclass(kw_only=True)
class SVM(Classifier):
    """A C-SVM. ``conf/svm/rbf.yaml`` explains each setting."""

    title = "SVM"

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
        advice = _DEFAULTS | dict(defaults)
        return self.replace(
            **{name: value for name, value in advice.items() if getattr(self, name) == "auto"}
        )

    @property
    def name(self) -> str:
        return self.kernel

    @property
    def axes(self) -> dict[str, Array]:
        gammas = np.ones(1) if self.kernel == "linear" else _axis(self.gamma, self.log2_gamma)
        return {"C": _axis(self.C, self.log2_C), "gamma": gammas}

    def check(self, class_names: Mapping[int, str]) -> None:
        if isinstance(self.class_weight, list | tuple) and len(self.class_weight) != len(class_names):
            names = ", ".join(class_names.values())
            raise ConfigError(f"svm.class_weight needs {len(class_names)} numbers, in this order: {names}")

    # Training loads LIBSVM and SciPy, which a program that only predicts should not wait for.

    def validate(self, examples: Examples, folds: Sequence[Fold]) -> list[Indices]:
        from skelexp.classifiers.libsvm.training import Problem, over_folds

        return over_folds(Problem.grid, self, examples, folds)

    def held_out(self, examples: Examples, folds: Sequence[Fold]) -> list[tuple[Indices, Array]]:
        from skelexp.classifiers.libsvm.training import Problem, over_folds

        return over_folds(Problem.margins, self, examples, folds)

    def fit(self, scaled: Array, labels: Indices, activities: Indices) -> Machine:
        from skelexp.classifiers.libsvm.training import train

        return train(self, scaled, labels, activities)


def _axis(value: Any, span: Any) -> Array:
    if value != "auto":
        return np.array([float(value)])
    first, last, step = span
    return 2.0 ** np.arange(first, last + step / 1000, step)
