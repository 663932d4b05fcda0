"""Trained classifiers as plain arrays. Predicting needs NumPy alone."""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from skelexp.classifiers.kernel import gram, pairwise, squared_norms
from skelexp.skeleton import Array, Indices


@cache
def _pairs(classes: int) -> tuple[Indices, Indices, Array]:
    """LIBSVM's order of class pairs, and how a win of the first of each pair shifts the votes."""
    first, second = np.triu_indices(classes, 1)
    return first, second, np.eye(classes)[first] - np.eye(classes)[second]


@dataclass(frozen=True)
class Solutions:
    """The solutions for several values of C on the same training rows, which are grouped by class."""

    multiclass: str
    classes: Indices
    """In order of first appearance, which is how LIBSVM breaks tied votes."""
    sizes: Indices
    """Rows of each class."""
    coefficients: Array
    """(rows, Cs, classes - 1) in LIBSVM's layout, or (rows, Cs, classes) for one against the rest."""
    offsets: Array
    """(Cs, binary problems): LIBSVM's rho."""

    def decisions(self, kernel_rows: Array) -> Array:
        """(clips, rows) -> (clips, Cs, binary problems)."""
        rows, models, width = self.coefficients.shape
        flat = self.coefficients.reshape(rows, models * width)
        shape = (len(kernel_rows), models, width)
        if self.multiclass == "ovr":
            return (kernel_rows @ flat).reshape(shape) - self.offsets
        ends = np.cumsum(self.sizes)
        by_class = np.stack(
            [kernel_rows[:, a:b] @ flat[a:b] for a, b in zip(ends - self.sizes, ends, strict=True)]
        )
        by_class = by_class.reshape(len(ends), *shape)
        first, second, _ = _pairs(len(self.classes))
        return (
            np.moveaxis(by_class[first, :, :, second - 1] + by_class[second, :, :, first], 0, -1)
            - self.offsets
        )

    def winners(self, decisions: Array) -> Indices:
        """Positions in ``classes``."""
        if self.multiclass == "ovr":
            return decisions.argmax(axis=-1)
        count = len(self.classes)
        # Class c starts with the c votes of the pairs in which it is second.
        return ((decisions > 0) @ _pairs(count)[2] + np.arange(count)).argmax(axis=-1)

    def margins(self, decisions: Array) -> Array:
        """(..., classes): each class's decision against the rest, or against its strongest rival."""
        count = len(self.classes)
        if self.multiclass == "ovr" or count == 1:
            return decisions if count > 1 else np.zeros((*decisions.shape[:-1], 1))
        first, second, _ = _pairs(count)
        duels = np.full((*decisions.shape[:-1], count, count), np.inf)
        duels[..., first, second], duels[..., second, first] = decisions, -decisions
        return duels.min(axis=-1)


@dataclass(frozen=True)
class Machine:
    """One solution with its support vectors."""

    kernel: str
    gamma: float
    support: Array
    solution: Solutions

    @cached_property
    def _norms(self) -> Array:
        return squared_norms(self.support)

    def classify(self, vectors: Array) -> tuple[Indices, Array]:
        """For scaled vectors: the winners' positions in ``solution.classes``, and every class's margin."""
        winners, margins = [], []
        for start in range(0, len(vectors), 512):
            pairs = pairwise(self.kernel, vectors[start : start + 512], self.support, self._norms)
            decisions = self.solution.decisions(gram(self.kernel, pairs, self.gamma))[:, 0]
            winners.append(self.solution.winners(decisions))
            margins.append(self.solution.margins(decisions))
        return np.concatenate(winners), np.concatenate(margins)
