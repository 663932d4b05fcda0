"""Limbs that a clip never shows. Cleaning folds them into the joint above; here they hang at rest."""

import functools

import numpy as np

from skelexp.representations.fusion.body import Body
from skelexp.skeleton import Array

_SIDES = ("left", "right")
_ARM = ("shoulder", "elbow", "wrist", "hand")
_LEG = ("hip", "knee", "ankle", "foot")

# The lengths of an adult's parts, in distances from the head to the hips.
_TRUNK, _SHOULDER_WIDTH = 0.75, 0.5
_UPPER_AND_LOWER = {_ARM: (0.4, 0.37), _LEG: (0.65, 0.6)}

_NO_LENGTH = 1e-9


def with_limbs_at_rest(poses: Array, body: Body) -> Array:
    """For (clips, steps, joints, axes). Nothing changes unless the layout names the whole body."""
    if not body.whole:
        return poses
    clips, _, _, axes = poses.shape
    usual = poses.mean(axis=1).reshape(-1, len(body.layout.joints), axes)  # a row for each person
    measures, bones, carried = _anatomy(body)
    down, across = (measures @ usual).swapaxes(0, 1)
    height, width = np.linalg.norm([down, across], axis=2, keepdims=True)
    unseen = np.linalg.norm(bones @ usual, axis=2) < _NO_LENGTH * height
    # Where the hips are lost too, the shoulders tell the size better.
    down = down / (height + _NO_LENGTH) * np.maximum(height, width / _SHOULDER_WIDTH)
    shifts = (unseen @ carried)[:, :, None] * down[:, None]
    return poses + shifts.reshape(clips, 1, -1, axes)


@functools.lru_cache(maxsize=8)
def _anatomy(body: Body) -> tuple[Array, Array, Array]:
    """Rows over the joints: the height and width, the bones, and how far each bone carries each joint."""
    weights = body.layout.weights

    def link(start: str, stop: str) -> Array:
        return np.diff(weights([start, stop]), axis=0)[0]

    legs = ["hip_center", *(f"{side}_{part}" for side in _SIDES for part in _LEG)]
    bones, carried = [link("shoulder_center", "hip_center")], [_TRUNK * weights(legs).any(axis=0)]
    for side in _SIDES:
        for parts, lengths in _UPPER_AND_LOWER.items():
            names = [f"{side}_{part}" for part in parts]
            for place, length in enumerate(lengths):
                bones.append(link(names[place], names[place + 1]))
                carried.append(length * weights(names[place + 1 :]).any(axis=0))
    measures = [link("head", "hip_center"), link("left_shoulder", "right_shoulder")]
    return np.array(measures), np.array(bones), np.array(carried)
