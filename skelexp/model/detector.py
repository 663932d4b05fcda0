"""What annotations teach: how far any window of a recording overlaps a performance of each activity."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np

from skelexp.classifiers.kernel import pairwise, squared_norms
from skelexp.model.outline import Outline
from skelexp.representations.fusion.joining import folded
from skelexp.skeleton import Array, Indices

_MOST_FEATURES = 3000


def compact(scaled: Array) -> Array:
    """A representation's vectors, short enough for a model to hold thousands of them."""
    return folded(scaled.astype(np.float32).clip(-1e4, 1e4), _MOST_FEATURES).astype(np.float16)


@dataclass(frozen=True)
class Overlaps:
    """Kernel ridge regression from a window's vector to its overlap with each activity."""

    support: Array
    gamma: float
    coefficients: Array
    """(support, outputs)."""
    intercepts: Array

    @cached_property
    def _columns(self) -> tuple[Array, Array]:
        support: Any = self.support.astype(np.float32)
        return support, squared_norms(support)

    def with_solution(self, coefficients: Array, intercepts: Array) -> "Overlaps":
        """Another fit on the same support, which is held in memory once."""
        other = Overlaps(self.support, self.gamma, coefficients, intercepts)
        vars(other)["_columns"] = self._columns
        return other

    def __call__(self, vectors: Array) -> Array:
        kernel = pairwise("rbf", vectors.astype(np.float32, copy=False), *self._columns)
        kernel *= -self.gamma
        return np.exp(kernel, out=kernel) @ self.coefficients + self.intercepts


@dataclass(frozen=True, kw_only=True)
class Detector:
    classes: Indices
    """The activity of each output."""
    lengths: Indices
    """Of the windows that are tried, in steps, ascending."""
    outline: Outline
    by_outline: Overlaps
    by_features: Overlaps
    """For the few windows whose outline is promising."""
    trust: float
    """The share of ``by_features`` in a window's score, as validation chose it."""
    cut: float
    """The overlap that a performance must pass, as validation chose it."""
    reach: float
    """How far a performance is widened on each side, as a share of its length. Validation chose it too."""
    surprises: Array
    """(activities, activities), from 0 to 1: how unusual it is in training that one follows the other."""
    habit: float
    """What a surprise of 1 costs. Validation makes it 0 where the order tells nothing."""
    closing: float
    """A gap between two performances is closed up to this share of the shorter one's length."""

    def arrays(self) -> dict[str, Any]:
        """For the model file."""
        flat: dict[str, Any] = {}
        for name, value in _parts(self).items():
            nested = isinstance(value, Outline | Overlaps)
            flat |= (
                {f"{name}.{key}": part for key, part in _parts(value).items()} if nested else {name: value}
            )
        return {name: np.asarray(value) for name, value in flat.items()}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Any]) -> "Detector":
        """Raises ValueError where the parts do not fit together."""
        if not all(np.isfinite(array).all() for array in arrays.values()):
            raise ValueError("the detector holds NaN or infinity")
        parts: dict[str, Any] = {}
        for name, array in arrays.items():
            owner, _, key = name.rpartition(".")
            (parts.setdefault(owner, {}) if owner else parts)[key] = array if array.ndim else array.item()
        kinds = {"outline": Outline, "by_outline": Overlaps, "by_features": Overlaps}
        detector = cls(**parts | {name: kind(**parts[name]) for name, kind in kinds.items()})
        if not detector._is_sound():
            raise ValueError("impossible detector")
        return detector

    def _is_sound(self) -> bool:
        outline, lengths, count = self.outline, self.lengths, len(self.classes)
        return (
            all(
                each.coefficients.shape == (len(each.support), count) and each.intercepts.shape == (count,)
                for each in (self.by_outline, self.by_features)
            )
            and self.by_outline.support.shape[1] == outline.width
            and self.surprises.shape == (count, count)
            and outline.mean.shape == outline.projection.shape[:1]
            and isinstance(outline.step, int)
            and lengths.dtype.kind == "i"
            and 0 < len(lengths) < 100
            and 0 < outline.step <= outline.step * lengths.min() <= outline.step * lengths[-1] < 10**7
        )


def _parts(value: Any) -> dict[str, Any]:
    return {each.name: getattr(value, each.name) for each in fields(value)}
