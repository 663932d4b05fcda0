"""Made-up feature vectors as a data set, for tests of what comes after the representation."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from skelexp import Layout, Representation
from skelexp.skeleton import Clip, Dataset

_JOINTS = np.random.default_rng(0).normal(size=(3, 3, 3))
_VECTORS = {}


@dataclass
class Given(Representation):
    svm_defaults: ClassVar = {"scaling": "none"}

    def signals_of(self, clips, layout):
        return [_VECTORS.get(clip.name, _VECTORS["newest"]) for clip in clips]

    def vectors(self, signals, state):
        return np.array(signals)


def as_dataset(vectors, labels, subjects):
    names = [f"clip {len(_VECTORS) + index}" for index in range(len(vectors))]
    _VECTORS.update(zip(names, vectors, strict=True), newest=vectors[0])
    clips = [
        Clip(name=name, joints=_JOINTS + index, label=int(label), subject=str(subject))
        for index, (name, label, subject) in enumerate(zip(names, labels, subjects, strict=True))
    ]
    class_names = {int(label): f"class {label}" for label in np.unique(labels)}
    return Dataset(name="given", clips=clips, layout=Layout(joints=["a", "b", "c"]), class_names=class_names)


def clusters(sizes, features, apart, seed=0):
    """Vectors and labels. The classes' centres are the same for every seed, and about ``apart`` apart."""
    centres = np.random.default_rng(99).normal(size=(len(sizes), features)) * apart / np.sqrt(2 * features)
    labels = np.repeat(np.arange(len(sizes)), sizes)
    return centres[labels] + np.random.default_rng(seed).normal(size=(len(labels), features)), labels + 1
