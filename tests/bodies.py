"""The demo's synthetic clips in the joints of other layouts."""

from skelexp.skeleton.builtin import builtin_layout
from skelexp.skeleton.names import side_and_part, standard_name

_NEAREST = {"toe": "foot", "heel": "ankle", "foot": "foot", "sis": "hip", "thigh": "knee", "tibia": "ankle"}
_NEAREST |= {
    "arm": "elbow",
    "clavicle": "shoulder",
    "eye": "",
    "ear": "",
    "mouth": "",
    "head": "",
    "": "hand",
}


def in_layout(clip, name):
    """A joint that Kinect lacks is put on the nearest that it has."""
    kinect = builtin_layout("kinect_v1")

    def nearest(joint):
        side, part = side_and_part(joint)
        if kinect.has(joint):
            return joint
        if side and (limb := next(limb for word, limb in _NEAREST.items() if word in part)):
            return f"{side}_{limb}"
        if standard_name(joint) in ("neck", "c7", "clavicle", "scapula"):
            return "shoulder_center"
        return "spine" if part in ("spinechest", "t10", "sternum") else "head"

    return kinect.locate([nearest(joint) for joint in builtin_layout(name).joints], clip.joints)
