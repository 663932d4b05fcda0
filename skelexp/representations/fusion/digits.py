"""The links of the right hand and foot, as rows of weights over the joints. A mirror gives the left ones."""

import re

import numpy as np

from skelexp.skeleton import Array, Layout, joint_key

_OF_A_HAND = re.compile("right(?!.*(foot|toe)).*(hand|finger|thumb|index|middle|ring|pinky|little)")
_OF_A_FOOT = re.compile("right.*(foot|toe|heel)")


def hand_links(layout: Layout) -> Array:
    return _links(layout, ["right_elbow", "right_wrist"], _OF_A_HAND)


def foot_links(layout: Layout) -> Array:
    return _links(layout, ["right_knee", "right_ankle"], _OF_A_FOOT)


def _links(layout: Layout, limb: list[str], names: re.Pattern[str]) -> Array:
    """The forearm or shin, and then the links beyond it. No rows if those are fewer than two.

    A joint belongs there by its name or through bones. One with no bone is linked to the wrist or ankle.
    """
    joints = np.eye(len(layout.joints))
    if not all(map(layout.has, limb)):
        return joints[:0]
    inner, outer = layout.weights(limb)
    starts, stops = layout.bone_ends
    touches = (starts + stops) > 0
    off_the_trunk = ~(touches & (inner > 0)).any(axis=1)
    members = (outer > 0) | [bool(names.match(joint_key(joint))) for joint in layout.joints]
    bones = np.zeros(len(touches), dtype=bool)
    while (more := off_the_trunk & ~bones & (touches & members).any(axis=1)).any():
        bones |= more
        members |= touches[more].any(axis=0)
    loose = members & ~touches[bones].any(axis=0) & (outer == 0)
    beyond = np.vstack([(stops - starts)[bones], joints[loose] - outer])
    return np.vstack([outer - inner, beyond]) if len(beyond) > 1 else joints[:0]
