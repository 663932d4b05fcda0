"""What every classifier is: a grid of candidates, their validation on folds, and a fit."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Protocol, Self

from skelexp.classifiers.machine import Machine, Solutions
from skelexp.options import Options
from skelexp.skeleton import Array, Indices


class Fold(Protocol):
    @property
    def train(self) -> Indices: ...
    @property
    def test(self) -> Indices: ...


@dataclass(frozen=True)
class Examples:
    """A data set as a classifier sees it. Folds name its clips by position."""

    labels: Indices
    activities: Indices
    scaled: Callable[[Fold], tuple[Array, Array]]
    """The vectors of both sides, with everything learned from the training side."""
    kept: Callable[[Hashable, Callable[[], Any]], Any]
    """Makes something of these vectors, or finds it from an earlier fold, round or trial."""


class Classifier(Options):
    """The settings of the ``svm`` group. A member gets all folds at once, so that they can share work."""

    group = "svm"
    title: ClassVar[str]

    kernel: str
    scaling: str

    @property
    def name(self) -> str:
        """Its option in the config group."""
        raise NotImplementedError

    @property
    def axes(self) -> dict[str, Array]:
        """The candidates: two settings, the grid's rows and columns, each with its rising values."""
        raise NotImplementedError

    @property
    def unused(self) -> tuple[str, ...]:
        """Settings that have no effect. Such an axis has one value."""
        return ("gamma", "log2_gamma") if self.kernel == "linear" else ()

    @property
    def chosen(self) -> dict[str, float]:
        """The axes that leave nothing to choose."""
        used = {name: values for name, values in self.axes.items() if name not in self.unused}
        return {name: float(values[0]) for name, values in used.items() if getattr(self, name) != "auto"}

    def at(self, cell: Sequence[int]) -> Self:
        """The candidate in this row and column."""
        point = {name: float(values[i]) for (name, values), i in zip(self.axes.items(), cell, strict=True)}
        return self.replace(**{name: "auto" if name in self.unused else point[name] for name in point})

    def describe(self) -> str:
        words = ", ".join(f"{name}={value:g}" for name, value in self.chosen.items())
        return f"{words}, linear kernel" if self.kernel == "linear" else words

    def resolved(self, defaults: Mapping[str, Any]) -> "Classifier":
        """With the representation's defaults, or else the usual ones, in place of ``auto``."""
        raise NotImplementedError

    def check(self, class_names: Mapping[int, str]) -> None:
        """Raise ConfigError if these settings do not suit these activities."""

    def validate(self, examples: Examples, folds: Sequence[Fold]) -> list[Indices]:
        """For each fold, every candidate's labels for its held-out clips: (clips, rows, columns)."""
        raise NotImplementedError

    def held_out(self, examples: Examples, folds: Sequence[Fold]) -> list[tuple[Indices, Array]]:
        """Of one candidate, for each fold: the classes that it learned, and margins (clips, classes)."""
        raise NotImplementedError

    def fit(self, scaled: Array, labels: Indices, activities: Indices) -> Machine:
        """Of one candidate."""
        raise NotImplementedError

    def machine(self, support: Array, solution: Solutions) -> Machine:
        return Machine(self.kernel, float(self.axes["gamma"][0]), support, solution)
