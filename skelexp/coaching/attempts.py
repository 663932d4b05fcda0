"""What a coach looks at in each attempt."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np

from skelexp.classifiers.kernel import pairwise
from skelexp.coaching.alignment import STEPS, clock, in_steps
from skelexp.coaching.angles import angles_of, measured
from skelexp.skeleton import Array, Clip, Indices, Layout
from skelexp.skeleton.losses import Mask, marked
from skelexp.skeleton.view import reshaped


@dataclass(frozen=True)
class Attempts:
    vectors: Array
    """The representation's, scaled."""
    sways: Array
    """How far each joint moves along each axis, and where to. Histograms and angles miss both."""
    curves: Array
    """(attempts, steps, angles). NaN where a joint was not seen."""

    def __getitem__(self, rows: Indices | Mask) -> "Attempts":
        return Attempts(*(getattr(self, each.name)[rows] for each in fields(self)))

    def scaled(self, factors: Array) -> "Attempts":
        """A factor for each column of the vectors, and then of the sways."""
        first, second = np.split(factors, [self.vectors.shape[1]])
        return Attempts(self.vectors * first, self.sways * second, self.curves)

    def steadiness(self) -> Array:
        """Factors for ``scaled``, larger for the columns in which these attempts agree."""
        variances = self.vectors.var(axis=0), self.sways.var(axis=0)
        factors = [1 / np.sqrt(1 + each / (each.mean() or 1)) for each in variances]
        return np.concatenate(factors).astype(np.float32)

    def distances(self, others: "Attempts") -> Array:
        """(3, attempts, others): squared, between the vectors, the sways, and the first and last poses."""
        ends = [np.nan_to_num(np.hstack([each.curves[:, 0], each.curves[:, -1]])) for each in (self, others)]
        sides = (self.vectors, others.vectors), (self.sways, others.sways), ends
        return np.stack([pairwise("rbf", _single(rows), _single(columns)) for rows, columns in sides])


def _single(values: Array) -> Array:
    return np.asarray(values, np.float32)


def sways_of(cleaned: Sequence[Clip]) -> Array:
    joints = (clip.joints for clip in cleaned)
    return np.stack([np.append(each.std(axis=0), each.mean(axis=0) - each[0]) for each in joints])


def curves_of(clips: Sequence[Clip], layout: Layout) -> Array:
    """From clips that are not cleaned, since a joint that was filled in has no measured angle."""
    if not (angles := angles_of(layout)):
        return np.empty((len(clips), STEPS, 0))
    seen = (marked(reshaped(clip, layout), layout) for clip in clips)
    return np.stack(
        [in_steps(measured(j, layout, angles), clock(c)) for j, c in zip(seen, clips, strict=True)]
    )
