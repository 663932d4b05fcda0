"""What happens to features between the representation and the SVM."""

from dataclasses import dataclass

import numpy as np

from skelexp.skeleton import Array

# Few enough to be written exactly, so that LIBSVM's own tools see the very numbers that we saw.
_DECIMALS = 8


@dataclass(frozen=True)
class Scaler:
    method: str
    shift: Array
    factor: Array

    @classmethod
    def fit(cls, method: str, vectors: Array) -> "Scaler":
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
        if self.method == "sqrt":
            vectors = np.copysign(np.sqrt(np.abs(vectors)), vectors)
        elif self.method != "none":
            vectors = (vectors - self.shift) * self.factor
        return vectors.round(_DECIMALS)
