"""Which parts of the paths are labels and subjects. It is judged on all paths at once, and never guessed."""

from collections.abc import Mapping, Sequence

import numpy as np

from skelexp.datasets.roles.fields import (
    Field,
    Kind,
    fields_of,
    levels_of,
    recurs_across,
    same_groups,
    within,
)
from skelexp.datasets.roles.pattern import pattern_for
from skelexp.errors import DataError
from skelexp.formats.files import side_named
from skelexp.skeleton import Array, Recording, lost_joints, natural_order
from skelexp.wording import some

PEOPLE = (Kind.NAMES, Kind.SUBJECT, Kind.S_NUMBER)
_UNCLEAR = (Kind.WORDS, Kind.NUMBER, Kind.QUALITY, Kind.CONDITION)

Roles = Mapping[str, Field | None]


def listed(values: Sequence[str], most: int = 6) -> str:
    return some(sorted(set(values) - {""}, key=natural_order), most)


class Paths:
    def __init__(self, paths: Sequence[str], recordings: Sequence[Recording]) -> None:
        self._paths, self._recordings = paths, recordings
        self._levels = levels_of(paths)
        self.fields = fields_of(self._levels)

    def setting(self, **roles: Field | None) -> str:
        pattern = pattern_for(self._levels, roles)
        return f"dataset.pattern={pattern}" if " " not in pattern else f"\"dataset.pattern='{pattern}'\""

    def split(self) -> Sequence[str] | None:
        """Folders named train and test, at any depth, or both words among the files' names."""
        from_folders = [
            next((name for name in reversed(path.split("/")[:-1]) if side_named(name)), "")
            for path in self._paths
        ]
        sides = {side_named(name) for name in from_folders}
        if None not in sides or "train" in sides:  # Val may be a person, and test a label
            return from_folders
        whole = (
            each for each in self.fields if each.kind is Kind.SPLIT and each.varies and each.coverage == 1
        )
        return next((each.values for each in whole), None)

    def other_facts(self, used: Sequence[Field | None]) -> dict[str, Sequence[str]]:
        facts = {}
        for each in self.fields:
            if each.kind is Kind.QUALITY:
                facts["quality"] = each.values
            elif each.varies and each not in used and each.kind in (Kind.TAKE, Kind.S_NUMBER):
                facts.setdefault(each.take or "session", each.values)
        return facts

    def label(self) -> Field | None:
        fields = [each for each in self.fields if each.coverage > 0.5]
        # A name that no two files share is the clip's own.
        varying = [e for e in fields if e.varies and not (e.in_file_name and len(set(e.keys)) == len(e.keys))]
        folders = [each for each in varying if not each.in_file_name]
        unclear = [each for each in folders if each.kind in _UNCLEAR]
        in_names = [each for each in varying if each.in_file_name and each.kind in _UNCLEAR]
        words = [each for each in in_names if each.kind is not Kind.NUMBER]
        if activities := [each for each in varying if each.kind is Kind.ACTIVITY]:
            return self._among_activities(activities, unclear)
        if unclear or words:
            crossing = [each for each in words if not unclear or recurs_across(each.keys, unclear[-1].keys)]
            return self._among_unclear(
                [*unclear, *(each for each in crossing if not unclear or each.kind is Kind.WORDS)]
            )
        # One activity alone, or labels that look like something else.
        steady = [each for each in fields if not each.varies and each.kind in (Kind.ACTIVITY, Kind.WORDS)]
        people = [each for each in fields if each.kind in PEOPLE]
        leading = [each for each in in_names if people and fields.index(each) < fields.index(people[-1])]
        takes = [each for each in folders if each.kind is Kind.TAKE and not people]
        steady.sort(key=lambda each: (each.kind is not Kind.ACTIVITY, each.in_file_name))
        return next(
            iter([*leading, *takes, *(each for each in steady if people or not each.in_file_name)]), None
        )

    def _among_activities(self, activities: Sequence[Field], unclear: Sequence[Field]) -> Field:
        folders = [each for each in activities if not each.in_file_name]
        if not folders:  # ADL/walking_1 is filed by its label, and ann/walking_1 by its subject
            above = [each for each in unclear if within(activities[0].keys, each.keys)]
            return above[-1] if above else _with_own_numbers(activities[0])
        if rivals := [each for each in folders if not within(folders[-1].keys, each.keys)]:
            raise self.undecided(
                [{"label": each, "subject": self._named()} for each in (*rivals, folders[-1])]
            )
        return folders[-1]

    def _among_unclear(self, fields: Sequence[Field]) -> Field:
        named = self._named()
        if len(fields) > (
            1 if named else 2
        ):  # a folder that only gathers others, as sports/ does, says nothing new
            fields = [
                a
                for a, b in zip(fields, [*fields[1:], None], strict=True)
                if not b or not within(b.keys, a.keys)
            ]
        if len(fields) > 1:  # numbers below the others count takes
            while len(fields) > (1 if named else 2) and fields[-1].kind is Kind.NUMBER:
                fields = fields[:-1]
        if len(fields) == 1:
            return _with_own_numbers(fields[0])
        first, second = fields[:2]
        # LABEL/SUBJECT is the documented order. It stands unless the movements speak for the other.
        in_order = (
            len(fields) == 2
            and not named
            and second.kind in (Kind.WORDS, Kind.NUMBER)
            and not first.in_file_name
        )
        if in_order and (first.kind is Kind.QUALITY or not self._moves_by(second, first)):
            return first
        readings: list[Roles] = [
            {"label": label, "subject": subject}
            for label in fields
            for subject in (
                [named] if named else [each for each in fields if each.kind in (Kind.WORDS, Kind.NUMBER)]
            )
            if subject is not label
        ]
        if not named:
            readings += [{"label": first, "subject": None}]
        raise self.undecided(readings)

    def _named(self) -> Field | None:
        people = [each for each in self.fields if each.kind in PEOPLE and each.varies]
        return min(people, key=lambda each: PEOPLE.index(each.kind), default=None)

    def _moves_by(self, suspect: Field, label: Field) -> bool:
        """Whether clips that share the ``suspect`` move about as alike as those that share the ``label``."""
        if not recurs_across(suspect.keys, label.keys):
            return False
        shape = self._recordings[0].points.shape[2]
        alike = [n for n, each in enumerate(self._recordings) if each.points.shape[2] == shape]
        sample = np.random.default_rng(0).permutation(alike)[:1000]
        motion = np.array([_motion(self._recordings[n]) for n in sample])
        by_suspect, by_label = (_explained(motion, np.array(each.keys)[sample]) for each in (suspect, label))
        return by_suspect > max(0.08, 0.8 * by_label)

    def subject_candidates(self, labels: Sequence[str], label: Field | None) -> list[Field]:
        """The fields that could be subjects, the likeliest first. Those that group clips alike count once."""
        fields = [each for each in self.fields if each is not label and each.varies]
        people = [
            each
            for each in fields
            if each.kind in PEOPLE and (each.kind is not Kind.NAMES or each.coverage > 0.5)
        ]
        people.sort(key=lambda each: (PEOPLE.index(each.kind), each.in_file_name))
        others = [each for each in fields if each.coverage > 0.5 and not same_groups(each.keys, labels)]
        unlabelled = not any(labels)
        in_file_names = sum(each.in_file_name for each in others if each.kind in (Kind.NUMBER, Kind.TAKE))
        possible = []
        for each in others:
            recurs = (unlabelled and len(set(each.keys)) < len(labels)) or recurs_across(each.keys, labels)
            if not each.in_file_name and each.kind in (Kind.WORDS, Kind.NUMBER):
                # A numbered folder for each clip is no person, and nor is one that gathers labels.
                own_folder = 2 * len(set(each.keys)) > len(labels) and any(
                    map(str.isdecimal, each.distinct[0])
                )
                gathers = not unlabelled and len(set(labels)) > 1 and within(labels, each.keys)
                if (recurs or not own_folder) and not gathers:
                    possible.append(each)
            elif (recurs and each.kind is Kind.WORDS) or (
                recurs and each.kind is Kind.NUMBER and in_file_names > 1 and not people and not possible
            ):
                possible.append(each)
        found: list[Field] = []
        for each in (*people, *possible):
            if not any(same_groups(each.keys, other.keys) for other in found):
                found.append(each)
        return found

    def subject(self, labels: Sequence[str], label: Field | None) -> Field | None:
        if not (candidates := self.subject_candidates(labels, label)):
            return self._only_person(label)
        best, *others = candidates
        rivals = [each for each in others if not _outranks(best, each, labels)]
        below_label = label or any(same_groups(each.keys, labels) for each in self.fields) or not any(labels)
        doubtful = best.kind not in PEOPLE and not (best.whole and below_label)
        if rivals or doubtful:
            subjects = [best, *rivals, None] if doubtful else [best, *rivals]
            raise self.undecided([{"label": label, "subject": each} for each in subjects])
        return best

    def _only_person(self, label: Field | None) -> Field | None:
        steady = [
            each for each in self.fields if each is not label and not each.varies and each.coverage == 1
        ]
        below = [each for each in steady if label and each.level > label.level and not each.in_file_name]
        people = [each for each in steady if each.kind in PEOPLE]
        return next(
            iter([*people, *(each for each in below if each.kind in (Kind.WORDS, Kind.NUMBER))]), None
        )

    def undecided(self, readings: Sequence[Roles]) -> DataError:
        lines = []
        for roles in readings[:6]:
            said = [f"the {role}s are {listed(each.values, 4)}" for role, each in roles.items() if each]
            if not roles["subject"]:
                said.append("the paths name no subjects")
            lines.append(f"  {self.setting(**roles)}  if {', and '.join(said)}")
        return DataError(
            "\n".join([f"paths such as {self._paths[0]} can be read in several ways. Add", *lines])
        )


def _outranks(best: Field, rival: Field, labels: Sequence[str]) -> bool:
    """Whether the ``rival`` is plainly something else than the subject, such as a sitting."""
    if rival.kind is Kind.S_NUMBER:
        return best.kind is not Kind.S_NUMBER and best.coverage == 1
    may_be_a_part = [each.marks == {"p"} and each.in_file_name for each in (best, rival)]
    if rival.kind in PEOPLE:
        return best.kind is Kind.NAMES and may_be_a_part[1]
    if best.kind is Kind.S_NUMBER or may_be_a_part[0]:
        earlier = rival.level < best.level or (rival.level == best.level and rival.kind is Kind.WORDS)
        return not (earlier and recurs_across(rival.keys, labels))
    if best.kind in PEOPLE:
        return True
    return (
        not best.in_file_name
        and rival.level > best.level
        and (rival.kind is Kind.NUMBER or rival.in_file_name)
    )


def _with_own_numbers(label: Field) -> Field:
    """Beside walk_p1, the 2 of wave2_p1 belongs to the label. Where all have a number, it counts takes."""
    numbered = {value for value, longer in zip(label.values, label.numbers, strict=False) if longer != value}
    bare = {value for value, longer in zip(label.values, label.numbers, strict=False) if longer == value}
    if numbered and bare and not numbered & bare:
        return Field(label.numbers, label.level, label.in_file_name, label.whole)
    return label


@np.errstate(all="ignore")
def _motion(recording: Recording) -> Array:
    """How far each joint moves about the body's centre, and the centre itself, in body sizes."""
    seen = ~lost_joints(recording.points)
    person = seen.sum(axis=(0, 2)).argmax()
    joints = np.ma.masked_array(
        recording.points[:, person], np.repeat(~seen[:, person, :, None], recording.points.shape[3], 2)
    )
    centre = joints.mean(axis=1, keepdims=True)
    spread = np.ma.concatenate([joints - centre, centre], axis=1).var(axis=0).sum(axis=1)
    return np.nan_to_num(np.log(np.ma.filled(spread / (joints - centre).var(), 0) + 1e-4), posinf=0)


def _explained(values: Array, groups: np.ndarray) -> float:
    """The share of the variance that the groups explain beyond chance (epsilon squared)."""
    names, members = np.unique(groups, return_inverse=True)
    if len(names) >= len(values) or not values.var(axis=0).any():
        return 0.0
    means = np.array([values[members == n].mean(axis=0) for n in range(len(names))])
    left = ((values - means[members]) ** 2).sum() / (len(values) - len(names))
    return float(1 - left / values.var(axis=0, ddof=1).sum())
