"""MSR Daily Activity 3D, in the course's edition or its authors' own."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from skelexp.datasets import course
from skelexp.datasets.audit import PUBLISHED_TWINS
from skelexp.datasets.bodies import Cursor, follow_busiest, link_bodies
from skelexp.datasets.catalog import Catalog, clip_name, gather_named, numbered
from skelexp.datasets.msr_action3d import SCREEN_EDITION
from skelexp.datasets.source import Source
from skelexp.errors import DataError
from skelexp.formats.files import find_files, read_lines
from skelexp.skeleton import Clip, Dataset

CATALOG = Catalog(
    name="msr_daily",
    credit="MSR Daily Activity 3D (Wang, Liu, Wu and Yuan, CVPR 2012)",
    activities=numbered(
        """drink, eat, read book, call cellphone, write on paper, use laptop, use vacuum cleaner, cheer up,
        sit still, toss paper, play game, lie down on sofa, walk, play guitar, stand up, sit down"""
    ),
    subjects=10,
    clips=320,
    train_subjects=(1, 3, 5, 7, 9),
)


def read_original(path: Path, crowded: list[str]) -> Clip:
    """A header, then for each frame a row count and two rows a joint: in metres, and on the screen."""
    cursor = Cursor(path, read_lines(path))
    if cursor.width() == 4:
        raise DataError(f"{path}, line 1: not an MSR Daily file. {SCREEN_EDITION}")
    frames, joints = cursor.counts("frame count", "joint count")
    if joints != 20:
        raise cursor.error(f"expected 20 joints, found {joints}")
    times = []
    for frame in range(frames):
        (rows,) = cursor.counts("row count")
        if rows % 40:
            raise cursor.error(f"expected 40 rows for each skeleton, found {rows}")
        cursor.take(rows)
        times += [frame] * (rows // 40)
    bodies = cursor.finish(4, "x y z confidence")[::2, :3].reshape(-1, 20, 3)
    if not times:
        raise DataError(f"{path}: no frame holds a skeleton")
    ids = link_bodies(times, bodies)
    if len(set(ids)) > 1:
        crowded.append(clip_name(path))
    return Clip(name=clip_name(path), joints=follow_busiest(frames, times, ids, bodies)[0], source=str(path))


@dataclass(kw_only=True)
class MSRDaily(Source):
    """All 16 activities. Odd subjects train, whatever folders the files are in."""

    name = "msr_daily"

    def read(self) -> Dataset:
        reformatted = find_files(self.location, course.FILE_NAME)
        original = find_files(self.location, r"a\d+_s\d+_e\d+_skeleton\.txt")
        if not reformatted and not original:
            raise self.missing(
                "files named like a01_s01_e01_skeleton.txt (`skelexp fetch msr_daily` gets them)"
            )
        crowded: list[str] = []
        if len(reformatted) >= min(len(original), CATALOG.clips):
            haul = gather_named(CATALOG, reformatted, course.read_course_file)
        else:
            haul = gather_named(CATALOG, original, partial(read_original, crowded=crowded))
        haul.note_crowded(crowded)
        twins = [clip for clip in haul.clips if clip.name in PUBLISHED_TWINS]
        if len(twins) == 2 and twins[0].digest == twins[1].digest:
            haul.notes.append(
                f"{twins[0].name} and {twins[1].name} are one recording in this edition. Both are kept."
            )
        return CATALOG.dataset(self.location, haul)
