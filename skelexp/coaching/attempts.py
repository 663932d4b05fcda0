"""What a coach looks at in each attempt."""

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace

import numpy as np

from skelexp.classifiers.kernel import pairwise
from skelexp.coaching.alignment import STEPS, clock, in_steps
from skelexp.coaching.angles import angles_of, measured
from skelexp.skeleton import Array, Clip, Indices, Layout
from skelexp.skeleton.losses import Mask, marked
from skelexp.skeleton.view import reshaped, trunk_directions, up_axis


@dataclass(frozen=True)
class Attempts:
    vectors: Array
    """The representation's, scaled."""
    sways: Array
    """How far each joint moves along each axis, and where to. Histograms and angles miss both."""
    tilts: Array
    """(attempts, 3): the trunk's low, usual and high angle from upright. Lying is not like standing."""
    curves: Array
    """(attempts, steps, angles). NaN where a joint was not seen."""

    def __getitem__(self, rows: Indices | Mask) -> "Attempts":
        return Attempts(*(getattr(self, each.name)[rows] for each in fields(self)))

    def scaled(self, factors: Array) -> "Attempts":
        """A factor for each column of the vectors, and then of the sways."""
        first, second = np.split(factors, [self.vectors.shape[1]])
        return replace(self, vectors=self.vectors * first, sways=self.sways * second)

    def steadiness(self) -> Array:
        """Factors for ``scaled``, larger for the columns in which these attempts agree."""
        variances = self.vectors.var(axis=0), self.sways.var(axis=0)
        factors = [1 / np.sqrt(1 + each / (each.mean() or 1)) for each in variances]
        return np.concatenate(factors).astype(np.float32)

    def distances(self, others: "Attempts") -> Array:
        """(3, attempts, others): squared, between the vectors, the sways, and the tilts."""
        sides = (self.vectors, others.vectors), (self.sways, others.sways), (self.tilts, others.tilts)
        return np.stack([pairwise("rbf", _single(rows), _single(columns)) for rows, columns in sides])


def _single(values: Array) -> Array:
    return np.asarray(values, np.float32)


def sways_of(cleaned: Sequence[Clip]) -> Array:
    joints = (clip.joints for clip in cleaned)
    return np.stack([np.append(each.std(axis=0), each.mean(axis=0) - each[0]) for each in joints])


def tilts_of(cleaned: Sequence[Clip], layout: Layout) -> Array:
    """In degrees, and 0 for a layout with no trunk."""
    tilts = []
    for clip in cleaned:
        axis = up_axis([clip.joints], layout)[0] if clip.joints.shape[2] == 3 else 1
        uprightness = np.nan_to_num(np.abs(trunk_directions(clip.joints, layout)[:, axis]), nan=1)
        tilts.append(np.degrees(np.arccos(np.quantile(uprightness.clip(max=1), [0.9, 0.5, 0.1]))))
    return np.array(tilts)


def curves_of(clips: Sequence[Clip], layout: Layout) -> Array:
    """From clips that are not cleaned, since a joint that was filled in has no measured angle."""
    if not (angles := angles_of(layout)):
        return np.empty((len(clips), STEPS, 0))
    seen = (marked(reshaped(clip, layout), layout) for clip in clips)
    return np.stack(
        [in_steps(measured(j, layout, angles), clock(c)) for j, c in zip(seen, clips, strict=True)]
    )
