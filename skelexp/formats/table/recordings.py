"""Cut a user's table into recordings."""

import dataclasses
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from skelexp.errors import DataError
from skelexp.formats.base import Format
from skelexp.formats.frames import stack_frames
from skelexp.formats.table.header import MAX_JOINTS, has_header
from skelexp.formats.table.text import Table, TextColumn, read_table
from skelexp.skeleton import Indices, Layout, Recording, joint_key
from skelexp.wording import counted

FACTS = ("subject", "label", "label_name", "split")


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


class TableClips:
    def __init__(self, table: Table) -> None:
        self._rows, self._header = table.rows, table.header
        self._texts = {
            role: _merged(column, joint_key if role == "joint" else _plain)
            for role, column in table.texts.items()
        }
        rows, header = self._rows, self._header
        self._frames = rows.whole(0, "frame") if header.has_frame else None
        self._names = tuple(header.joints or self._long_joints())
        self._layout = Layout(name="unnamed", joints=self._names)
        self._points = rows.values[:, header.has_frame :].reshape(len(rows.values), -1, header.axes)
        if header.axes == 3 and np.isnan(self._points[..., 2]).all():
            self._points = self._points[..., :2]

    def recordings(self, problems: list[str]) -> list[Recording]:
        """A clip that cannot be used adds to ``problems``."""
        clips, found = self._texts.get("clip"), []
        for rows in _groups(clips.codes) if clips else [np.arange(len(self._points))]:
            name = clips.values[clips.codes[rows[0]]] if clips else Path(self._rows.origin).stem
            try:
                if not name:
                    raise self._rows.error(rows[0], "the clip cell is empty")
                parts = self._namesakes(name, rows)
                found += [self._recording(name, part, qualified=len(parts) > 1) for part in parts]
            except DataError as error:
                problems.append(str(error))
        return found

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

    def _recording(self, name: str, rows: Indices, qualified: bool) -> Recording:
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
        absent = len(ids) * len(slots) - len(rows)
        return Recording(
            name=name,
            points=stacked.reshape(len(ids), 1, len(self._names), -1),
            layout=self._layout,
            frame_ids=ids,
            facts=facts,
            source=str(own.origin),
            first_line=int(own.lines[0]),
            notes=[f"{counted(absent, 'joint')} with no row in a frame counted as lost."] if absent else [],
        )


def read(path: Path) -> Sequence[Recording]:
    table = read_table(path, alone=True)
    if "clip" not in table.texts:  # one long recording, whose labels may change from frame to frame
        steady = {
            role: text for role, text in table.texts.items() if role == "joint" or len(text.values) == 1
        }
        table = dataclasses.replace(table, texts=steady)
    recordings = TableClips(table).recordings(table.problems)
    if table.problems:
        raise DataError(table.problems[0])
    return recordings


FORMAT = Format(
    name="a table",
    suffixes=[".csv", ".tsv"],
    fits=lambda _, start: has_header(start),
    read=read,
    general=True,
)
