"""The built-in joint layouts, read from conf/layout."""

import functools
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from skelexp.errors import ConfigError
from skelexp.options import unknown
from skelexp.resources import CONF
from skelexp.skeleton import Layout, joint_key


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


def layout_for(joint_count: int) -> Layout:
    """The built-in layout with that many joints. With none, or two (25 joints), a layout with no anatomy."""
    fitting = [layout for layout in _all() if len(layout.joints) == joint_count]
    return fitting[0] if len(fitting) == 1 else Layout.numbered(joint_count)


def layout_named(names: Sequence[str]) -> Layout:
    """The built-in layout that knows most of these joints, cut down to them, in its own order.

    Joints that it does not know come last. If that is half of them or more, there is no anatomy.
    """
    given = {joint_key(name): name for name in names}

    def shared(layout: Layout) -> list[str]:
        return [joint for joint in layout.joints if joint_key(joint) in given]

    whole = max(_all(), key=lambda layout: (len(shared(layout)), -len(layout.joints)))
    joints = shared(whole)
    if 2 * len(joints) <= len(names):
        return Layout(name="unnamed", joints=list(names))
    if len(joints) == len(names) == len(whole.joints):
        return whole
    joints += [name for key, name in given.items() if key not in map(joint_key, joints)]
    # Any layout's stand-in may serve: the wrist for a hand, or the hips' midpoint for their centre.
    derived: dict[str, Sequence[str]] = {}
    for layout in (whole, *_all()):
        for name, parts in layout.derived.items():
            if joint_key(name) not in given and all(joint_key(part) in given for part in parts):
                derived.setdefault(name, parts)
    bare = Layout(name=f"{whole.name}_adapted", joints=joints, derived=derived)
    return bare.replace(
        bones=[
            bone
            for bone in whole.bones
            if all(map(bare.has, bone)) and np.diff(bare.weights(bone), axis=0).any()
        ],
        pairs=[pair for pair in whole.pairs if set(pair) <= set(joints)],
    )


def layout_in_order(names: Sequence[str]) -> Layout:
    """The anatomy of ``layout_named``, for arrays whose joints are in this order."""
    layout = layout_named(names)
    same = list(map(joint_key, names)) == list(map(joint_key, layout.joints))
    return layout if same else layout.replace(name=f"{layout.name}_reordered", joints=list(names))


def _all() -> list[Layout]:
    return [builtin_layout(name) for name in builtin_layouts()]
