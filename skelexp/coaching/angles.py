"""Joint angles in degrees, for any layout with bones. They do not depend on the body's size or place."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from skelexp.skeleton import Array, Indices, Layout

_SIDES = ("left", "right")
_MOST_OTHERS = 40


@dataclass(frozen=True)
class Angle:
    """Between two lines, each from one joint to another. It is 0 where they point the same way."""

    joint: str
    first: tuple[str, str]
    second: tuple[str, str]
    verb: str = "bent"
    """What a larger angle is more of."""

    @property
    def name(self) -> str:
        return self.joint.replace("_", " ")


def angles_of(layout: Layout) -> list[Angle]:
    """A body's usual angles; for a hand or an animal, those wherever two bones meet."""
    if layout.person:
        return [_of_person(who, angle) for who in layout.PEOPLE for angle in angles_of(layout.person)]
    if not layout.bones:
        return []
    human = [angle for angle in _human() if _is_measurable(angle, layout)]
    return human or list(_between_bones(layout))[:_MOST_OTHERS]


def twin_of(joint: str) -> str:
    """The same joint on the other side, or itself."""
    return joint.replace("left", "right") if "left" in joint else joint.replace("right", "left")


def mirror_order(angles: Sequence[Angle]) -> Indices:
    """The order of the angles that swaps left and right."""
    places = {angle.joint: place for place, angle in enumerate(angles)}
    return np.array([places.get(twin_of(joint), place) for joint, place in places.items()], np.intp)


def measured(joints: Array, layout: Layout, angles: Sequence[Angle]) -> Array:
    """(frames, angles). NaN where a joint is NaN, or a line has no length."""
    ends = layout.locate([name for angle in angles for name in (*angle.first, *angle.second)], joints)
    first, second = ends[:, 1::4] - ends[:, 0::4], ends[:, 3::4] - ends[:, 2::4]
    lengths = np.linalg.norm(first, axis=-1) * np.linalg.norm(second, axis=-1)
    cosines = (first * second).sum(axis=-1) / np.where(lengths > 0, lengths, np.nan)
    return np.degrees(np.arccos(cosines.clip(-1, 1)))


def _human() -> Iterator[Angle]:
    down_trunk = "shoulder_center", "hip_center"
    for side in _SIDES:
        parts = ("shoulder", "elbow", "wrist", "hip", "knee", "ankle", "foot")
        shoulder, elbow, wrist, hip, knee, ankle, foot = (f"{side}_{part}" for part in parts)
        yield Angle(shoulder, down_trunk, (shoulder, elbow), "raised")
        yield Angle(elbow, (shoulder, elbow), (elbow, wrist))
        yield Angle(hip, down_trunk, (hip, knee))
        yield Angle(knee, (hip, knee), (knee, ankle))
        yield Angle(ankle, (knee, ankle), (ankle, foot))
    yield Angle("neck", ("hip_center", "shoulder_center"), ("shoulder_center", "head"))


def _is_measurable(angle: Angle, layout: Layout) -> bool:
    lines = angle.first, angle.second
    if not all(layout.has(name) for line in lines for name in line):
        return False
    return not any(np.array_equal(*layout.weights(line)) for line in lines)  # an ankle may stand for a foot


def _between_bones(layout: Layout) -> Iterator[Angle]:
    neighbours: dict[str, list[str]] = {}
    for start, end in layout.bones:
        neighbours.setdefault(str(start), []).append(str(end))
        neighbours.setdefault(str(end), []).append(str(start))
    for joint, others in neighbours.items():
        if len(others) == 2:
            yield Angle(joint, (others[0], joint), (joint, others[1]))


def _of_person(who: str, angle: Angle) -> Angle:
    (a, b), (c, d) = angle.first, angle.second
    return Angle(who + angle.joint, (who + a, who + b), (who + c, who + d), angle.verb)
