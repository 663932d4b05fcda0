"""The columns of a user's table: long (a row a joint) or wide (a row a frame)."""

import csv
import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from skelexp.errors import DataError
from skelexp.formats.files import first_lines
from skelexp.formats.rows import number
from skelexp.skeleton import joint_key

MAX_JOINTS = 1000
EXPECTED = "clip, subject, label, frame, joint, x, y, z; or head_x, head_y and so on for each joint"

# Each role's column names, the preferred first. Any may end in _id, _name, _index or _number.
_ROLES = {
    "clip": ("clip", "video", "sequence", "recording", "file", "path"),
    "subject": ("subject", "participant", "person", "actor", "performer"),
    "label": ("label", "activity", "action", "class", "gesture"),
    "split": ("split",),
    "joint": ("joint", "landmark", "keypoint"),
    "frame": ("frame",),
}
_ENDINGS = ("", "id", "name", "index", "idx", "number", "num", "no")
_UNIT = re.compile(r"\s*[(\[].*[)\]]$")
_WIDE = [
    re.compile(pattern)
    for pattern in (
        r"(?P<joint>.*[^\W_])[\W_]+(?P<axis>[xyzXYZ])",
        r"(?P<axis>[xyzXYZ])(?:[\W_]+|(?=\d))(?P<joint>[^\W_].*)",
        r"(?P<joint>.*[a-z\d])(?P<axis>[XYZ])",
        r"(?P<joint>.*\d)(?P<axis>[xyz])",
    )
]


def tidy(cell: str) -> str:
    """Text without what typing and exporting add: odd blanks, split accents, a guard against formulas."""
    text = " ".join(unicodedata.normalize("NFC", cell).replace("\0", "").split())
    return re.sub(r"^'(?=[=+\-@])|^(\d+)\.0$", r"\1", text)


def splittings(line: str) -> Iterator[tuple[str, list[str]]]:
    """The line cut at each separator that it holds."""
    for delimiter in ",;\t|":
        if delimiter in line:
            try:
                yield delimiter, next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
            except csv.Error:
                continue


def role_columns(cells: Sequence[str]) -> dict[str, int]:
    keys = [joint_key(_UNIT.sub("", cell)) for cell in cells]
    wanted = {role: [name + end for name in names for end in _ENDINGS] for role, names in _ROLES.items()}
    columns = {}
    for role, names in (wanted | {axis: [axis] for axis in "xyz"} | {"label_name": ["labelname"]}).items():
        if key := next((name for name in names if name in keys), None):
            if keys.count(key) > 1:
                raise DataError(f"two columns are named {key}")
            columns[role] = keys.index(key)
    return columns


def _joint_columns(cells: Sequence[str]) -> list[tuple[str, str, int]]:
    names = [_UNIT.sub("", tidy(cell)) if len(cell) < 200 else "" for cell in cells]
    found = [next(filter(None, (form.fullmatch(name) for form in _WIDE)), None) for name in names]
    return [(match["joint"], match["axis"].lower(), column) for column, match in enumerate(found) if match]


@dataclass(frozen=True)
class Header:
    delimiter: str
    cells: Sequence[str]
    texts: Mapping[str, int]
    """The column of each of clip, subject, label, label_name, split and joint that the table has."""
    numbers: Sequence[int]
    """The frame's column if there is one, then the coordinates, joint by joint."""
    has_frame: bool
    axes: int
    joints: Sequence[str]
    """A wide table's joints. A long table has none here."""

    @classmethod
    @lru_cache(64)
    def parse(cls, line: str) -> "Header | None":
        """None if the line is not a header. The caller adds the place to a DataError."""
        for delimiter, cells in splittings(line):
            if len(cells) > 10 * MAX_JOINTS:
                raise DataError(f"{len(cells):,} columns are over the limit of {10 * MAX_JOINTS:,}")
            roles, wide = role_columns(cells), _joint_columns(cells)
            axes = [roles.pop(axis, None) for axis in "xyz"]
            if (
                "joint" in roles and axes[0] is None and len({name for name, _, _ in wide}) == 1
            ):  # pos_x, pos_y
                axes = [next((column for _, each, column in wide if each == axis), None) for axis in "xyz"]
            if len({"frame", "joint"} & roles.keys()) + 3 - axes.count(None) >= 3:
                needed = {
                    "frame": roles.get("frame"),
                    "joint": roles.get("joint"),
                    "x": axes[0],
                    "y": axes[1],
                }
                if lacking := [name for name, column in needed.items() if column is None]:
                    raise DataError(f"the header has no column named {' or '.join(lacking)}")
                joints, points = list[str](), [column for column in axes if column is not None]
            elif {"x", "y"} <= {axis for _, axis, _ in wide}:
                roles.pop("joint", None)
                joints, points = _by_joint(wide)
            else:
                continue
            frame = [roles.pop("frame")] if "frame" in roles else []
            return cls(
                delimiter,
                cells,
                roles,
                frame + points,
                bool(frame),
                len(points) // (len(joints) or 1),
                joints,
            )
        return None

    def is_filler(self, cells: Sequence[str], first: bool) -> bool:
        """An empty row, the header again as where files were joined, or a ``first`` row of units."""
        if not "".join(cells).strip().strip("`") or cells == self.cells:
            return True
        if not first or len(cells) != len(self.cells):
            return False
        words = {cells[column].strip().lower() for column in self.numbers} - {"", "nan", "inf"}
        return bool(words) and not re.search(r"\d", "".join(words))

    def values(self, cells: Sequence[str]) -> list[float]:
        """One row's ``numbers``. The caller adds the place to a DataError."""
        named = len(self.cells) - next((n for n, cell in enumerate(reversed(self.cells)) if cell.strip()), 0)
        if len(cells) < named or "".join(cells[len(self.cells) :]).strip():
            raise DataError(f"expected {named} cells, as in the header, found {len(cells)}")
        values = []
        for column in self.numbers:
            try:
                values.append(number(cells[column]))
            except DataError as error:
                raise DataError(f"column {tidy(self.cells[column])}: {error}") from None
        points = [cells[column].strip() for column in self.numbers[self.has_frame :]]
        if "," in "".join(points):
            _refuse_thousands(points)
        return values


def has_header(start: bytes) -> bool:
    try:
        return any(map(Header.parse, first_lines(start)))
    except DataError:  # a faulty header, which the reader will name
        return True


def _refuse_thousands(cells: Sequence[str]) -> None:
    """Beside 567 or 5.5, the comma of 1,234 may be no decimal comma."""
    doubtful = [cell for cell in cells if re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", cell)]
    if doubtful and any(re.fullmatch(r"[-+]?(\d*\.\d+|\d{2,3})", cell) for cell in cells):
        raise DataError(
            f"{doubtful[0]!r} can be read in two ways. Save the numbers without thousands separators"
        )


def _by_joint(wide: Sequence[tuple[str, str, int]]) -> tuple[list[str], list[int]]:
    joints: dict[str, str] = {}
    columns: dict[tuple[str, str], int] = {}
    for joint, axis, column in wide:
        joints.setdefault(joint_key(joint), joint)
        if columns.setdefault((joint_key(joint), axis), column) != column:
            raise DataError(f"two columns hold the {axis} of {joint}")
    axes = "xyz" if any(axis == "z" for _, axis in columns) else "xy"
    for key, joint in joints.items():
        if lacking := [axis for axis in axes if (key, axis) not in columns]:
            raise DataError(f"the header has no {lacking[0]} column for {joint}")
    return list(joints.values()), [columns[key, axis] for key in joints for axis in axes]
