"""Synthetic faults: one joint of a clip is bent further for a third of it."""

from dataclasses import replace

import numpy as np

from skelexp.coaching.angles import angles_of

BEYOND = {
    "shoulder": ("elbow", "wrist", "hand"),
    "elbow": ("wrist", "hand"),
    "hip": ("knee", "ankle", "foot"),
    "knee": ("ankle", "foot"),
}
JOINTS = [f"{side}_{part}" for side in ("left", "right") for part in BEYOND]


def bent(clip, layout, joint, third, degrees=25.0):
    """The limb beyond the joint turns about it. A joint with no room to bend further is opened."""
    (angle,) = (each for each in angles_of(layout) if each.joint == joint)
    side, part = joint.split("_")
    moved = [layout.joints.index(f"{side}_{p}") for p in BEYOND[part] if f"{side}_{p}" in layout.joints]
    joints, count = clip.joints.copy(), len(clip.joints)
    own = joints[third * count // 3 : (third + 1) * count // 3]
    ends = layout.locate([*angle.first, *angle.second], own)
    first, second = _unit(ends[:, 1] - ends[:, 0]), _unit(ends[:, 3] - ends[:, 2])
    cosines = (first * second).sum(axis=1, keepdims=True)
    onward = _unit(cosines * second - first)
    turn = np.radians(degrees if np.degrees(np.arccos(cosines.min())) + degrees < 175 else -degrees)
    limb = own[:, moved] - ends[:, [2]]
    along, across = ((limb * way[:, None]).sum(axis=-1, keepdims=True) for way in (second, onward))
    own[:, moved] += ((np.cos(turn) - 1) * along - np.sin(turn) * across) * second[:, None]
    own[:, moved] += (np.sin(turn) * along + (np.cos(turn) - 1) * across) * onward[:, None]
    return replace(clip, joints=joints, name=f"{clip.name} {joint} {third} {degrees:g}")


def _unit(vectors):
    return vectors / (np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-12)
