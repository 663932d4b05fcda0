"""The course's edition of MSR Daily Activity 3D: rows of ``frame joint x y z`` in Train and Test folders."""

import dataclasses
from dataclasses import dataclass
from pathlib import Path

from skelexp.datasets.catalog import Catalog, activity_and_subject, clip_name, gather_named, require_files
from skelexp.datasets.source import Source
from skelexp.errors import DataError
from skelexp.formats.files import find_files, read_lines, side_of
from skelexp.formats.frames import stack_frames
from skelexp.formats.rows import Rows, parse_rows
from skelexp.skeleton import Clip, Dataset
from skelexp.wording import counted, some

FILE_NAME = r"a\d+_s\d+_e\d+_skeleton_proj\.txt"
ROW = "frame joint x y z"

CATALOG = Catalog(
    name="course",
    credit="MSR Daily Activity 3D (Wang, Liu, Wu and Yuan, CVPR 2012), as reformatted for CSCI 473/573"
    " at the Colorado School of Mines",
    activities={
        8: "cheer up",
        10: "toss paper",
        12: "lie down on sofa",
        13: "walk",
        15: "stand up",
        16: "sit down",
    },
    subjects=10,
    clips=120,
    train_subjects=range(1, 7),
)


def course_clip(rows: Rows, name: str, joint_count: int = 20) -> Clip:
    frames, joints = rows.whole(0, "frame"), rows.whole(1, "joint") - 1
    if (outside := (joints < 0) | (joints >= joint_count)).any():
        row = outside.argmax()
        raise rows.error(row, f"joint {joints[row] + 1} is not between 1 and {joint_count}")
    names = [str(number + 1) for number in range(joint_count)]
    points, ids = stack_frames(rows, frames, joints, rows.values[:, 2:], names, complete=True)
    return Clip(name=name, joints=points, source=str(rows.origin), frame_ids=ids)


def read_course_file(path: Path) -> Clip:
    return course_clip(parse_rows(path, read_lines(path), 5, ROW), clip_name(path))


@dataclass(kw_only=True)
class Course(Source):
    """The six course activities, split as the folders split them."""

    name = "course"

    def is_present(self) -> bool:
        """Whether the folder holds anything meant as course data, sound or not."""
        return bool(find_files(self.location, FILE_NAME) or self._text_files_in_sides())

    def read(self) -> Dataset:
        root = self.location
        named = require_files(self, FILE_NAME, "Train/a08_s01_e01_skeleton_proj.txt")
        sides = {p: side_of(p, root) for p in named if activity_and_subject(p)[0] in CATALOG.activities}
        if not sides:
            raise self.missing(f"clip of the course's activities ({some(CATALOG.activities)})")
        placed = {str(path): side for path, side in sides.items() if side is not None}
        for side, folder in ((False, "Train"), (True, "Test")):
            if placed and side not in placed.values():
                raise DataError(f"{root}: the {folder} folder is missing, or holds no course file")

        files = [path for path in sides if str(path) in placed or not placed]
        haul = gather_named(CATALOG, files, read_course_file)
        if placed:
            haul.clips = [dataclasses.replace(clip, is_test=placed[clip.source]) for clip in haul.clips]
        else:
            haul.notes.append("No Train and Test folders: subjects 1-6 train, as in the course.")
        passed_over = {
            "of other activities (dataset=msr_daily reads all 16)": len(named) - len(sides),
            "outside the Train and Test folders": len(sides) - len(files),
        }
        haul.notes += [f"Passed over {counted(n, 'file')} {why}." for why, n in passed_over.items() if n]
        if odd := sorted(set(self._text_files_in_sides()) - set(named)):
            haul.notes.append(f"Passed over, as not named like course files: {some(p.name for p in odd)}.")
        return CATALOG.dataset(root, haul)

    def _text_files_in_sides(self) -> list[Path]:
        files = find_files(self.location, rf"(?!{FILE_NAME}).*\.txt")
        return [path for path in files if side_of(path, self.location) is not None]
