"""The built-in joint layouts, read from conf/layout, and the anatomy that they lend to named joints."""

import functools
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from skelexp.errors import ConfigError
from skelexp.options import unknown
from skelexp.resources import CONF
from skelexp.skeleton import Layout, joint_key
from skelexp.skeleton.names import HAND, side_and_part, standard_names

# A layout is part of a data set's fingerprint. These are asked first, so that adding one changes no other's.
_FIRST_ASKED = ("coco_17", "kinect_v1", "kinect_v2", "mediapipe_33", "openni_15", "openpose_25")
_ENOUGH = 12  # known joints that give anatomy however many others there are, as among markers

_FURTHER_STAND_INS = {
    "hip_center": ["left_asis", "right_asis"],
    "left_hip": ["left_asis"],
    "right_hip": ["right_asis"],
    "head": ["head_top"],
    "spine": ["hip_center", "neck"],
}


@functools.cache
def builtin_layouts() -> dict[str, Path]:
    return {path.stem: path for path in sorted((CONF / "layout").glob("*.yaml")) if path.stem != "auto"}


@functools.cache
def builtin_layout(name: str) -> Layout:
    import yaml

    if name not in builtin_layouts():
        raise ConfigError(unknown("layout", name, builtin_layouts()))
    return Layout.from_settings(
        yaml.load(builtin_layouts()[name].read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
    )


def layouts_with(joint_count: int) -> list[Layout]:
    return [layout for layout in _all() if len(layout.joints) == joint_count]


def layout_named(names: Sequence[str], bones: Sequence[Sequence[str]] = ()) -> Layout:
    """The built-in layout that knows most of these joints, cut down to them, in its own order and spelling.

    Joints that it does not know come last. If it knows too few, there is no anatomy but the given ``bones``.
    """
    return _layout_named(tuple(names), tuple(map(tuple, bones)))


@functools.lru_cache(16)  # each clip of a table, and each file of a folder, asks again
def _layout_named(names: Sequence[str], links: Sequence[Sequence[str]]) -> Layout:
    bones = [list(link) for link in links]
    if (plain := _plain(names)).name in _FIRST_ASKED:
        return plain
    standard = dict(zip(names, _standard(names), strict=True))
    keys = set(map(joint_key, standard.values()))
    whole = max(_all(), key=lambda layout: (len(keys & _spelling(layout).keys()), -len(layout.joints)))
    if keys == _spelling(whole).keys():
        return whole
    renamed = {name: _spelling(whole).get(joint_key(new), new) for name, new in standard.items()}
    known = len(keys & _spelling(whole).keys())
    if 2 * known <= len(names) and known < _ENOUGH:
        return (
            Layout(name="unnamed", joints=list(names), bones=bones, pairs=_twins(names)) if bones else plain
        )
    layout = _adapted(whole, list(renamed.values()), _all(), _FURTHER_STAND_INS)
    layout = layout.replace(pairs=_twins(layout.joints))
    if bones:
        return layout.replace(bones=[[renamed.get(end, end) for end in bone] for bone in bones])
    return layout if _anatomy(layout) > _anatomy(plain) else plain


def layout_in_order(names: Sequence[str]) -> Layout:
    """The anatomy of ``layout_named``, for arrays whose joints are in this order."""
    Layout(joints=list(names))  # refuses a name that is given twice
    layout = layout_named(names)
    joints = [joint for _, joint in sorted(zip(places(layout.joints, names), layout.joints, strict=True))]
    return (
        layout if joints == layout.joints else layout.replace(name=f"{layout.name}_reordered", joints=joints)
    )


def places(wanted: Sequence[str], names: Sequence[str]) -> list[int]:
    """Where each wanted joint is among ``names``, in whichever spelling; -1 where it is not."""

    def found(wanted: Sequence[str], names: Sequence[str]) -> list[int]:
        index = {joint_key(name): place for place, name in enumerate(names)}
        return [index.get(joint_key(name), -1) for name in wanted]

    as_spelt = found(wanted, names)
    if -1 not in as_spelt:
        return as_spelt
    standard = _standard(names)
    return min(
        found(_standard(wanted), standard), found(wanted, standard), as_spelt, key=lambda at: at.count(-1)
    )


def _standard(names: Sequence[str]) -> list[str]:
    """MediaPipe Holistic's tables number the body's joints too, as pose_0 to pose_32."""
    body = {f"pose{number}": name for number, name in enumerate(builtin_layout("mediapipe_33").joints)}
    if body.keys() <= set(map(joint_key, names)):
        names = [body.get(joint_key(name), name) for name in names]
    return standard_names(names)


def _plain(names: Sequence[str]) -> Layout:
    """By the names as they are spelt."""
    keys, layouts = set(map(joint_key, names)), [builtin_layout(name) for name in _FIRST_ASKED]

    def known(layout: Layout) -> int:
        return len(keys.intersection(map(joint_key, layout.joints)))

    whole = max(layouts, key=lambda layout: (known(layout), -len(layout.joints)))
    if 2 * known(whole) <= len(names):
        return Layout(name="unnamed", joints=list(names))
    return whole if known(whole) == len(names) == len(whole.joints) else _adapted(whole, names, layouts, {})


def _adapted(
    whole: Layout, names: Sequence[str], lenders: Sequence[Layout], further: dict[str, list[str]]
) -> Layout:
    given = {joint_key(name): name for name in names}
    joints = [joint for joint in whole.joints if joint_key(joint) in given]
    joints += [name for key, name in given.items() if key not in map(joint_key, joints)]
    # Any layout's stand-in may serve: the wrist for a hand, or the hips' midpoint for their centre.
    derived: dict[str, Sequence[str]] = {}
    for stand_ins in (whole.derived, *(layout.derived for layout in lenders), further):
        for name, parts in stand_ins.items():
            if joint_key(name) not in given and all(joint_key(part) in given for part in parts):
                derived.setdefault(name, parts)
    bare = Layout(name=f"{whole.name}_adapted", joints=joints, derived=derived)
    keys = set(map(joint_key, bare.names))
    return bare.replace(
        bones=[
            bone
            for bone in whole.bones
            if keys.issuperset(map(joint_key, bone)) and np.diff(bare.weights(bone), axis=0).any()
        ],
        pairs=[pair for pair in whole.pairs if set(pair) <= set(joints)],
    )


def _twins(names: Sequence[str]) -> list[list[str]]:
    named = {side_and_part(name): name for name in names}
    return [
        [name, named["right", part]]
        for (side, part), name in named.items()
        if side == "left" and ("right", part) in named
    ]


def _anatomy(layout: Layout) -> int:
    """How many it has of the joints that representations ask for by name."""
    fingers = [hand + joint for hand in ("", "left_hand_", "right_hand_") for joint in HAND]
    return sum(map(layout.has, [*builtin_layout("kinect_v1").joints, *fingers])) if layout.bones else 0


def _spelling(layout: Layout) -> dict[str, str]:
    """From the key of each joint's standard name to the layout's own name for it."""
    return dict(zip(map(joint_key, standard_names(layout.joints)), layout.joints, strict=True))


def _all() -> list[Layout]:
    return [builtin_layout(name) for name in dict.fromkeys([*_FIRST_ASKED, *builtin_layouts()])]
