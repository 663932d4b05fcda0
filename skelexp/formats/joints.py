"""From the joints that a table names to a layout."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from skelexp.errors import DataError
from skelexp.formats.table.header import MAX_JOINTS
from skelexp.skeleton import Layout, joint_key, natural_order
from skelexp.skeleton.builtin import layout_for, layout_named
from skelexp.wording import some


@dataclass(frozen=True)
class Match:
    layout: Layout
    columns: Sequence[int]
    """For each of the layout's joints, its place among the table's."""
    notes: Sequence[str] = ()


def match_joints(names: Sequence[str], layout: Layout | None) -> Match:
    """``names`` are distinct names or numbers, in any order. The caller adds the file to a DataError."""
    if not 2 <= len(names) <= MAX_JOINTS:
        raise DataError(f"a skeleton needs from 2 to {MAX_JOINTS:,} joints, not {len(names):,}")
    places = {joint_key(name): place for place, name in enumerate(names)}
    by_number = _in_numbered_order(names)
    notes = []
    if layout is None and by_number:
        layout = layout_for(len(names))
        verdict = f"were taken as {layout.name}" if layout.bones else "have no known anatomy"
        return Match(
            layout, by_number, [f"The {len(names)} numbered joints {verdict}. layout= names another."]
        )
    if layout is None:
        layout = layout_named(sorted(names, key=lambda name: natural_order(joint_key(name))))
        if not layout.bones:
            notes.append("No bones are known between these joints. A layout of your own can give some.")
    keys = [joint_key(name) for name in layout.joints]
    lacking = [name for name, key in zip(layout.joints, keys, strict=True) if key not in places]
    if by_number and lacking:
        if len(names) != len(keys):
            raise DataError(
                f"it has {len(names)} numbered joints, but the layout {layout.name} has {len(keys)}"
            )
        return Match(layout, by_number)
    if lacking:
        raise DataError(f"it lacks joints of the layout {layout.name}: {some(lacking)}. It has {some(names)}")
    if extra := [name for name in names if joint_key(name) not in keys]:
        notes.append(f"Passed over joints that the layout {layout.name} does not have: {some(extra)}.")
    return Match(layout, [places[key] for key in keys], notes)


def _in_numbered_order(names: Sequence[str]) -> list[int] | None:
    """For names such as 1, 2, 3 or kp0, kp1, kp2."""
    parts = [part for name in names if (part := re.fullmatch(r"(\D*)(\d{1,4})", joint_key(name)))]
    numbers = [int(part[2]) for part in parts]
    if len({part[1] for part in parts}) != 1 or sorted(numbers) not in (
        list(range(len(names))),
        list(range(1, len(names) + 1)),
    ):
        return None
    return sorted(range(len(names)), key=numbers.__getitem__)
