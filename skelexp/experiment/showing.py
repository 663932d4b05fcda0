"""Which clips are drawn, and from where they are seen."""

import textwrap
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import count

import numpy as np

from skelexp.display.poses import Figure
from skelexp.errors import ConfigError
from skelexp.options import unknown
from skelexp.skeleton import Array, Cleaning, Clip, Layout, lost_joints, usable_frames

Titled = list[tuple[str, Clip]]


def named(titled: Titled, names: list[str]) -> Titled:
    by_name = {clip.name: (title, clip) for title, clip in titled}
    for name in names:
        if name not in by_name:
            raise ConfigError(textwrap.shorten(unknown("clip", name, by_name), 400, placeholder=" ..."))
    return [by_name[name] for name in names]


def varied(titled: Titled, most: int) -> Titled:
    """The first clip of each activity, then the second, and so on."""
    turns: defaultdict[int, Iterator[int]] = defaultdict(count)
    return sorted(titled, key=lambda each: next(turns[each[1].label]))[:most]


def up_axis(clips: Sequence[Array], layout: Layout) -> tuple[int, float]:
    """The axis and sign along which the trunk points as clips start, when people are mostly upright."""
    top = next(filter(layout.has, ("shoulder_center", "head")), None)
    bottom = next(filter(layout.has, ("hip_center", "spine", "shoulder_center")), None)
    if not top or not bottom or top == bottom:
        return 1, 1.0 if clips[0].shape[2] == 3 else -1.0  # a depth camera's y is up, and a picture's down
    trunk = np.diff(layout.weights([bottom, top]), axis=0)[0]
    direction = sum((trunk @ clip[: len(clip) // 5 + 1]).mean(axis=0) for clip in clips)
    axis = int(np.abs(direction).argmax())
    return axis, 1.0 if np.asarray(direction)[axis] >= 0 else -1.0


def figures(titled: Sequence[tuple[str, Clip]], layout: Layout, turn: float = 0) -> list[Figure]:
    """``turn`` walks the viewer round the vertical, in degrees."""
    cleaned = [Cleaning().apply(clip, layout)[0].joints for _, clip in titled]
    up, sign = up_axis(cleaned, layout)
    across, *depth = (axis for axis in range(cleaned[0].shape[2]) if axis != up)
    view = np.zeros((cleaned[0].shape[2], 2))
    view[up, 1] = -sign
    view[[across, *depth], 0] = (np.cos(np.radians(turn)), np.sin(np.radians(turn))) if depth else 1
    seen = []
    for (title, clip), joints in zip(titled, cleaned, strict=True):
        lost = lost_joints(clip.joints)
        kept = np.flatnonzero(usable_frames(lost))
        seen.append(Figure(title, joints @ view, lost[kept], clip.frame_numbers[kept], layout))
    return seen
