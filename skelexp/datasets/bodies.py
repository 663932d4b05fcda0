"""Recordings that count their frames and bodies, and may hold several people."""

from collections.abc import Sequence
from pathlib import Path
from typing import TypeVar

import numpy as np

from skelexp.errors import DataError
from skelexp.formats.rows import parse_rows
from skelexp.skeleton import Array, lost_joints

Id = TypeVar("Id")


class Cursor:
    """Walks a file's counts, and sets its rows of numbers aside to be parsed at once."""

    def __init__(self, path: Path, lines: list[str]) -> None:
        self._path, self._lines = path, lines
        self._filled = [index for index, line in enumerate(lines) if line.strip()]
        self._next = 0
        self._taken: list[int] = []
        if not self._filled:
            raise DataError(f"{path}, line 1: the file is empty")

    def error(self, cause: str) -> DataError:
        return DataError(f"{self._path}, line {self._filled[max(self._next - 1, 0)] + 1}: {cause}")

    def width(self) -> int:
        return len(self._lines[self._filled[self._next]].split())

    def cells(self, count: int, form: str) -> list[str]:
        cells = self._lines[self._advance(1)[0]].split()
        if len(cells) != count:
            raise self.error(f"expected {form}, found {' '.join(cells)[:40]!r}")
        return cells

    def counts(self, *names: str) -> list[int]:
        form = "the " + " and ".join(names)
        cells = self.cells(len(names), form)
        if not all(cell.isdecimal() and len(cell) < 19 for cell in cells):
            raise self.error(f"expected {form}, found {' '.join(cells)[:40]!r}")
        return [int(cell) for cell in cells]

    def take(self, rows: int) -> None:
        self._taken += self._advance(rows)

    def finish(self, width: int, form: str) -> Array:
        """The rows that were taken, as (rows, width)."""
        if self._next < len(self._filled):
            self._next += 1
            raise self.error("rows go on past the frame count on the first line")
        if not self._taken:
            return np.empty((0, width))
        lines = [self._lines[index] for index in self._taken]
        return parse_rows(self._path, lines, width, form, [index + 1 for index in self._taken]).values

    def _advance(self, rows: int) -> list[int]:
        start, self._next = self._next, min(self._next + rows, len(self._filled))
        if start + rows > len(self._filled):
            raise self.error("the file ends before its last frame. Is it cut short?")
        return self._filled[start : self._next]


@np.errstate(all="ignore")
def link_bodies(times: Sequence[int], bodies: Array) -> list[int]:
    """Ids for a format that has none: each body takes the id that was last seen nearest to it."""
    if len(set(times)) == len(times):
        return [0] * len(times)
    from scipy.optimize import linear_sum_assignment

    centres = np.nan_to_num(np.median(bodies, axis=1)).clip(-1e12, 1e12)
    frames = np.split(centres, np.flatnonzero(np.diff(times)) + 1)
    last_seen, ids = max(frames, key=len).copy(), []
    for frame in frames:
        _, nearest = linear_sum_assignment(np.linalg.norm(frame[:, None] - last_seen, axis=2))
        last_seen[nearest] = frame
        ids += nearest.tolist()
    return ids


def follow_busiest(frames: int, times: Sequence[int], ids: Sequence[Id], bodies: Array) -> tuple[Array, Id]:
    """The clip of the body whose joints travel farthest, and its id. It is lost where it is absent."""
    rows: dict[Id, list[int]] = {}
    for row, body in enumerate(ids):
        rows.setdefault(body, []).append(row)
    busiest = max(rows, key=lambda body: _travel(bodies[rows[body]])) if len(rows) > 1 else ids[0]
    clip = np.full((frames, *bodies.shape[1:]), np.nan)
    clip[np.asarray(times)[rows[busiest]]] = bodies[rows[busiest]]
    return clip, busiest


@np.errstate(all="ignore")  # the audit reports absurd coordinates
def _travel(joints: Array) -> float:
    seen = np.where(lost_joints(joints)[..., None], np.nan, joints)
    return float(np.nansum(np.linalg.norm(np.diff(seen, axis=0), axis=2)))
