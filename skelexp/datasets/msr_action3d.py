"""MSR Action3D: 20 rows of ``x y z confidence`` a frame."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from skelexp.datasets.catalog import Catalog, clip_name, gather_named, numbered
from skelexp.datasets.source import Source
from skelexp.formats.files import find_files, read_lines
from skelexp.formats.rows import parse_rows
from skelexp.skeleton import Clip, Dataset
from skelexp.wording import counted

CATALOG = Catalog(
    name="msr_action3d",
    credit="MSR Action3D (Li, Zhang and Liu, CVPR Workshops 2010)",
    activities=numbered(
        """high arm wave, horizontal arm wave, hammer, hand catch, forward punch, high throw, draw x,
        draw tick, draw circle, hand clap, two hand wave, side boxing, bend, forward kick, side kick,
        jogging, tennis swing, tennis serve, golf swing, pick up and throw"""
    ),
    subjects=10,
    clips=557,
    train_subjects=(1, 3, 5, 7, 9),
)
SCREEN_EDITION = (
    "This is the screen edition of MSR Action3D, in pixels, which skelexp does not read."
    " Use the real-world edition (a01_s01_e01_skeleton3D.txt) with dataset=msr_action3d"
)

_KINECT_ORDER = np.array([7, 4, 3, 20, 1, 8, 10, 12, 2, 9, 11, 13, 5, 14, 16, 18, 6, 15, 17, 19]) - 1
_LEFT_OUT = {
    *("a02_s03_e02", "a04_s03_e01", "a07_s04_e01", "a13_s09_e01", "a13_s09_e02"),
    *("a13_s09_e03", "a14_s03_e01", "a20_s07_e01", "a20_s07_e03", "a20_s10_e03"),
}


def read_action3d(path: Path) -> Clip:
    rows = parse_rows(path, read_lines(path), 4, "x y z confidence")
    points = rows.values[:, :3]
    # No depth camera sees 50 metres.
    if 2 * np.count_nonzero(points[:, 2] > 50) > np.count_nonzero(points[:, 2]):
        raise rows.error(0, SCREEN_EDITION)
    if extra := len(points) % 20:
        raise rows.error(
            -1, f"the last frame has {extra} of its 20 rows. A row is missing, or the file is cut short"
        )
    joints = points.reshape(-1, 20, 3).take(_KINECT_ORDER, axis=1)
    return Clip(name=clip_name(path), joints=joints, source=str(path))


@dataclass(kw_only=True)
class MSRAction3D(Source):
    name = "msr_action3d"

    def read(self) -> Dataset:
        files = find_files(self.location, r"a\d+_s\d+_e\d+_skeleton3D\.txt")
        # Reading the screen edition gives the message that says what it is.
        files = files or find_files(self.location, r"a\d+_s\d+_e\d+_skeleton\.txt")
        if not files:
            raise self.missing("files named like a01_s01_e01_skeleton3D.txt")
        kept = [path for path in files if clip_name(path).lower() not in _LEFT_OUT]
        haul = gather_named(CATALOG, kept, read_action3d)
        if left_out := len(files) - len(kept):
            haul.notes.append(f"Left out {counted(left_out, 'badly tracked clip')}, as the literature does.")
        return CATALOG.dataset(self.location, haul)
