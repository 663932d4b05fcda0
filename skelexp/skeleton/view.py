"""How a clip's coordinates relate to the picture or the room: which way is up, and what shape it had."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from skelexp.skeleton.clip import Array, Clip
from skelexp.skeleton.layout import Layout
from skelexp.skeleton.losses import marked
from skelexp.skeleton.proportions import squeeze

_NOMINAL_HEIGHT = 1000  # pixels
_MOST_FRACTION = 6  # tools also place joints outside the picture


def _mean(values: Array) -> Array:
    """Over the first axis, without NaN; 0 where there is nothing else."""
    known = np.isfinite(values)
    return np.where(known, values, 0).sum(axis=0) / np.maximum(known.sum(axis=0), 1)


@np.errstate(all="ignore")
def trunk_directions(joints: Array, layout: Layout) -> Array:
    """(frames, axes): unit vectors up the trunk, or else up the neck. NaN where neither is known."""
    person = layout.person or layout
    joints = joints[:, : len(person.joints)]
    up = np.full((len(joints), joints.shape[2]), np.nan)
    for ends in (
        ("hip_center", "shoulder_center"),
        ("spine", "shoulder_center"),
        ("shoulder_center", "head"),
    ):
        if all(map(person.has, ends)) and np.isnan(up).all():
            up = np.diff(person.locate(ends, joints), axis=1)[:, 0]
    return up / np.linalg.norm(up, axis=1, keepdims=True)


def in_fractions(joints: Array, layout: Layout) -> bool:
    """Whether coordinates look like fractions of a picture's width and height. Lost joints are NaN."""
    highest = np.fmax.reduce(np.abs(joints[..., :2]), axis=None)
    if not highest < _MOST_FRACTION:
        return False
    points = joints[np.isfinite(joints[..., 0])]
    x, y, *depth = np.median(points, axis=0)
    if not (0.02 < x < 1 and 0.02 < y < 1.5):
        return False
    if depth:  # MediaPipe's is 0 at the hips, or at a lone hand's wrist
        person = layout.person or layout
        root = ["hip_center" if person.has("hip_center") else 1]
        middle = person.locate(root, joints[:, : len(person.joints)])[:, 0]
        return bool(abs(_mean(middle)[2]) < 0.02 and (np.isnan(middle).all() or _mean(middle)[0] > 0.02))
    # Metres with y up also start near 0, but a person's head then rises above 1.
    return bool(highest < 1.1 or _mean(trunk_directions(joints, layout))[1] <= 0)


def reshaped(clip: Clip, layout: Layout) -> Clip:
    """A clip in fractions of a picture comes back in pixels. The body gives a size that is not known."""
    if clip.joints[0, 0, 0] > _MOST_FRACTION:  # pixels, as most often: no need to look further
        return clip
    joints = marked(clip, layout)
    if not in_fractions(joints, layout):
        return clip
    if clip.picture_size:
        width, height = clip.picture_size
    else:
        person = layout.person or layout
        people = np.concatenate(np.split(joints, len(layout.joints) // len(person.joints), axis=1))
        if (ratio := squeeze(people, person)) is None:
            return clip
        width, height = ratio * _NOMINAL_HEIGHT, _NOMINAL_HEIGHT
    # MediaPipe gives depth in the units of x.
    return replace(clip, joints=joints * [width, height, width][: joints.shape[2]], picture_size=None)


def up_axis(clips: Sequence[Array], layout: Layout) -> tuple[int, float]:
    """The axis and sign that point up, for clips in one set of axes. Lost joints are NaN."""
    axes = clips[0].shape[2]
    if in_fractions(clips[0], layout):
        return 1, -1.0
    # As clips start, people are mostly upright.
    starts = np.array([_mean(trunk_directions(clip, layout)[: len(clip) // 5 + 1]) for clip in clips])
    trunk = starts.mean(axis=0)
    axis = 1 + int(np.abs(trunk[1:]).argmax())
    if abs(trunk[axis]) > 0.6:
        return axis, float(np.sign(trunk[axis]))
    return 1, 1.0 if axes == 3 else -1.0  # a depth camera's y is up, and a picture's down
