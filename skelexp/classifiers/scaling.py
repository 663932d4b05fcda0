"""What happens to features between the representation and the classifier."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from skelexp.skeleton import Array

Scaling = Literal["auto", "sqrt", "minmax", "standard", "none"]
LEARNED = ("minmax", "standard")
"""The methods that learn from the training clips."""

_WORDS = {
    "sqrt": "Each feature is replaced by its signed square root.",
    "minmax": "Each feature is scaled so that the training clips span $-1$ to 1.",
    "standard": "Each feature is standardised by its mean and deviation over the training clips.",
    "none": "The features are not scaled.",
}

# Few enough to be written exactly, so that LIBSVM's own tools see the very numbers that we saw.
_DECIMALS = 8


def scaling_in_words(method: str) -> str:
    return _WORDS[method]


@dataclass(frozen=True)
class Scaler:
    method: str
    shift: Array
    factor: Array

    @classmethod
    def fit(cls, method: str, vectors: Array) -> "Scaler":
        if method in LEARNED:
            vectors = np.asarray(vectors, dtype=float)
        if method == "minmax":
            low, high = vectors.min(axis=0), vectors.max(axis=0)
            shift, spread = (low + high) / 2, (high - low) / 2
        elif method == "standard":
            shift, spread = vectors.mean(axis=0), vectors.std(axis=0)
        else:
            return cls(method, np.empty(0), np.empty(0))
        # As in svm-scale, a feature that is constant in training is left out.
        varies = spread > 1e-12 * np.abs(shift)
        return cls(method, shift, np.divide(1, spread, out=np.zeros_like(spread), where=varies))

    def __call__(self, vectors: Array) -> Array:
        if self.method == "none" and vectors.dtype == np.float32:
            return vectors  # short enough as they are, and a large set has no room for a copy
        vectors = np.asarray(vectors, dtype=float)
        if self.method == "sqrt":
            scaled = np.abs(vectors)
            np.copysign(np.sqrt(scaled, out=scaled), vectors, out=scaled)  # new memory costs more than roots
        elif self.method == "none":
            scaled = vectors.copy()
        else:
            scaled = (vectors - self.shift) * self.factor
        return scaled.round(_DECIMALS, out=scaled)
