"""Cut a user's table into clips, and number their labels."""

import dataclasses
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from skelexp.datasets.catalog import Haul
from skelexp.errors import DataError
from skelexp.formats.files import side_named
from skelexp.formats.frames import stack_frames
from skelexp.formats.joints import Match, match_joints
from skelexp.formats.table.header import MAX_JOINTS
from skelexp.formats.table.text import Table, TextColumn
from skelexp.skeleton import Clip, Dataset, Indices, Layout, joint_key, natural_order
from skelexp.wording import counted, some

FACTS = ("subject", "label", "label_name", "split")


@dataclass
class Take:
    """A clip as its table has it: joints in the table's order, and facts as text."""

    clip: Clip
    joints: tuple[str, ...]
    facts: dict[str, str]
    place: str
    """Its file and first line."""
    absent_rows: int = 0


def _plain(text: str) -> str:
    """Ann, ANN and "Ann." must not pass for three people."""
    return unicodedata.normalize("NFKC", text).casefold().removesuffix(".") or text


def spell_alike(counts: Counter[str], key: Callable[[str], str] = _plain) -> dict[str, str]:
    """Each value's commonest spelling."""
    usual: dict[str, str] = {}
    return {value: usual.setdefault(key(value), value) for value, _ in counts.most_common()}


def _merged(column: TextColumn, key: Callable[[str], str]) -> TextColumn:
    spelt = spell_alike(Counter(dict(zip(column.values, np.bincount(column.codes), strict=True))), key)
    codes: dict[str, int] = {}
    merged = np.array([codes.setdefault(spelt[value], len(codes)) for value in column.values], np.int32)
    return TextColumn(merged[column.codes], list(codes))


def _groups(codes: np.ndarray) -> list[Indices]:
    order = np.argsort(codes, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(codes[order])) + 1)


class Cutter:
    def __init__(self, table: Table) -> None:
        self._rows, self._header = table.rows, table.header
        self._texts = {
            role: _merged(column, joint_key if role == "joint" else _plain)
            for role, column in table.texts.items()
        }
        rows, header = self._rows, self._header
        self._frames = rows.whole(0, "frame") if header.has_frame else None
        self._names = tuple(header.joints or self._long_joints())
        self._points = rows.values[:, header.has_frame :].reshape(len(rows.values), -1, header.axes)
        if header.axes == 3 and np.isnan(self._points[..., 2]).all():
            self._points = self._points[..., :2]

    def cut(self, problems: list[str]) -> list[Take]:
        """A clip that cannot be used adds to ``problems``."""
        clips, takes = self._texts.get("clip"), []
        for rows in _groups(clips.codes) if clips else [np.arange(len(self._points))]:
            name = clips.values[clips.codes[rows[0]]] if clips else Path(self._rows.origin).stem
            try:
                if not name:
                    raise self._rows.error(rows[0], "the clip cell is empty")
                parts = self._namesakes(name, rows)
                takes += [self._take(name, part, qualified=len(parts) > 1) for part in parts]
            except DataError as error:
                problems.append(str(error))
        return takes

    def _long_joints(self) -> Sequence[str]:
        joints = self._texts.get("joint") or TextColumn(np.zeros(1, np.int32), [""])
        if len(joints.values) > MAX_JOINTS:
            raise self._rows.error(
                (joints.codes == MAX_JOINTS).argmax(), f"over the limit of {MAX_JOINTS:,} joints"
            )
        counts = np.bincount(joints.codes)
        for code, name in enumerate(joints.values):
            if not joint_key(name):
                raise self._rows.error((joints.codes == code).argmax(), "the joint has no name")
            # Left in, a slip of the keyboard would be a new joint, lost in nearly every frame.
            if counts[code] <= 2 and counts.max() >= 4 * counts[code]:
                raise self._rows.error(
                    (joints.codes == code).argmax(),
                    f"the joint {name!r} has {counted(counts[code], 'row')} and others have"
                    f" {counts.max():,}. Is it misspelt?",
                )
        return joints.values

    def _namesakes(self, name: str, rows: Indices) -> list[Indices]:
        """Clips may share a name, as where each subject has a take 1. Then all start at the same frame."""
        facts = {role: self._texts[role].codes[rows] for role in FACTS if role in self._texts}
        varying = {role: codes for role, codes in facts.items() if (codes != codes[0]).any()}
        if not varying:
            return [rows]
        kinds = np.unique(np.column_stack(list(varying.values())), axis=0, return_inverse=True)[1]
        parts = [rows[group] for group in _groups(kinds)]
        if self._frames is not None and len({self._start(part) for part in parts}) == 1:
            return parts
        role, codes = next(iter(varying.items()))
        other, values = (codes != codes[0]).argmax(), self._texts[role].values
        raise self._rows.error(
            rows[other],
            f"clip {name} has the {role} {values[codes[other]]!r} here but {values[codes[0]]!r} on line"
            f" {self._rows.lines[rows[0]]}. Give each clip its own name, in a clip column",
        )

    def _start(self, rows: Indices) -> tuple[int, int]:
        frames, joints = np.asarray(self._frames)[rows], self._joints(rows)
        return frames.min(), joints[frames == frames.min()].min()

    def _joints(self, rows: Indices) -> np.ndarray:
        return self._texts["joint"].codes[rows] if "joint" in self._texts else np.zeros(len(rows), np.int32)

    def _take(self, name: str, rows: Indices, qualified: bool) -> Take:
        own, points = self._rows[rows], self._points[rows]
        frames = np.arange(1, len(rows) + 1) if self._frames is None else self._frames[rows]
        # A wide row is stacked as if it were one joint with many axes.
        slots = self._names if "joint" in self._texts else [""]
        stacked, ids = stack_frames(
            own, frames, self._joints(rows), points.reshape(len(rows), -1), slots, complete=False
        )
        facts = {
            role: column.values[column.codes[rows[0]]]
            for role, column in self._texts.items()
            if role in FACTS
        }
        if qualified:
            name = "/".join(filter(None, [facts.get("label"), facts.get("subject"), name]))
        clip = Clip(
            name=name,
            joints=stacked.reshape(len(ids), len(self._names), -1),
            source=str(own.origin),
            frame_ids=ids,
        )
        return Take(
            clip, self._names, facts, f"{own.origin}, line {own.lines[0]}", len(ids) * len(slots) - len(rows)
        )


@dataclass
class Assembly:
    """Makes one data set of takes from one table or many."""

    takes: list[Take]
    haul: Haul = field(default_factory=Haul)

    def dataset(self, name: str, origin: Path, layout: Layout | None, *, labelled: bool = True) -> Dataset:
        """``labelled`` is for experiments, where every clip needs its facts."""
        if not self.takes:
            raise DataError(self.haul.problems[0])
        self.takes.sort(key=lambda take: natural_order(take.clip.name))
        usual_joints, axes = Counter((t.joints, t.clip.joints.shape[2]) for t in self.takes).most_common(1)[
            0
        ][0]
        try:
            usual = match_joints(usual_joints, layout)
        except DataError as error:
            raise DataError(f"{origin}: {error}") from None
        self.haul.notes += usual.notes
        self._note_absent_rows()
        self._merge_spellings()
        numbers, class_names = self._number_labels()
        given = {role for take in self.takes for role, value in take.facts.items() if value}
        required = ({"label"} | given - {"label_name"}) if labelled else set()
        matches = {usual_joints: usual}
        for take in self.takes:
            try:
                if take.joints not in matches:
                    matches[take.joints] = match_joints(take.joints, usual.layout)
                self.haul.clips.append(_finish(take, matches[take.joints], axes, numbers, required))
            except DataError as error:
                self.haul.problems.append(f"{take.place}: {error}")
        present = sorted({clip.label for clip in self.haul.clips} - {0})
        return Dataset(
            name=name,
            clips=self.haul.clips,
            layout=usual.layout,
            class_names={number: class_names[number] for number in present},
            origin=str(origin),
            notes=self.haul.notes,
            problems=self.haul.problems,
        )

    def _note_absent_rows(self) -> None:
        if gappy := [take for take in self.takes if take.absent_rows]:
            absent, names = sum(take.absent_rows for take in gappy), some(take.clip.name for take in gappy)
            self.haul.notes.append(
                f"{counted(absent, 'joint')} with no row in a frame counted as lost, in {names}."
            )

    def _merge_spellings(self) -> None:
        for role in ("subject", "label"):
            spelt = spell_alike(Counter(take.facts.get(role, "") for take in self.takes))
            if merged := [f"{odd!r} as {usual!r}" for odd, usual in spelt.items() if odd != usual]:
                self.haul.notes.append(f"Read the {role} {some(merged)}.")
            for take in self.takes:
                take.facts[role] = spelt[take.facts.get(role, "")]

    def _number_labels(self) -> tuple[dict[str, int], dict[int, str]]:
        names = {
            take.facts["label"]: take.facts.get("label_name") for take in self.takes if take.facts["label"]
        }
        if all(label.isascii() and label.isdecimal() and len(label) < 10 and int(label) for label in names):
            numbers = {label: int(label) for label in names}
        else:
            order = sorted(names, key=lambda label: natural_order(label.casefold()))
            numbers = {label: number for number, label in enumerate(order, 1)}
        return numbers, {numbers[label]: name or label for label, name in names.items()}


def _finish(take: Take, match: Match, axes: int, numbers: dict[str, int], required: set[str]) -> Clip:
    clip, facts = take.clip, take.facts
    if clip.joints.shape[2] != axes:
        raise DataError(f"it is {clip.joints.shape[2]}D, but most clips are {axes}D")
    for role in sorted(required):
        if not facts.get(role):
            raise DataError(
                f"clip {clip.name} has no {role}. Give it in a {role} column, the path or a manifest"
            )
    is_test = side_named(facts.get("split", ""))
    if "split" in required and is_test is None:
        raise DataError(f"the split must be train or test, not {facts['split']!r}")
    return dataclasses.replace(
        clip,
        joints=clip.joints.take(match.columns, axis=1),
        label=numbers.get(facts["label"], 0),
        subject=facts["subject"] or None,
        is_test=is_test,
    )
