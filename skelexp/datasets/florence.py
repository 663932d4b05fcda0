"""Florence 3D Actions: one file, a frame a row."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from skelexp.datasets.catalog import Catalog, Haul, numbered, require_files
from skelexp.datasets.source import Source
from skelexp.formats.files import read_lines
from skelexp.formats.rows import parse_rows
from skelexp.skeleton import Clip, Dataset

CATALOG = Catalog(
    name="florence",
    credit="Florence 3D Actions (Seidenari, Varano, Berretti, Del Bimbo and Pala, CVPR Workshops 2013)",
    layout="openni_15",
    activities=numbered(
        "wave, drink from a bottle, answer phone, clap, tie lace, sit down, stand up, read watch, bow"
    ),
    subjects=10,
    clips=215,
    train_subjects=None,
)


def read_florence(path: Path) -> Haul:
    rows = parse_rows(path, read_lines(path), 48, "video, actor, category, then x y z for 15 joints")
    videos, actors, categories = (
        rows.whole(n, what) for n, what in enumerate(("video", "actor", "category"))
    )

    def read_video(video: int) -> list[Clip]:
        own = np.flatnonzero(videos == video)
        actor, category = int(actors[own[0]]), int(categories[own[0]])
        if len(odd := own[(actors[own] != actor) | (categories[own] != category)]):
            raise rows.error(odd[0], f"video {video} changes its actor or category")
        clip = Clip(
            name=f"video_{video:03}", joints=rows.values[own, 3:].reshape(-1, 15, 3), source=str(path)
        )
        return [CATALOG.identify(clip, category, actor)]

    return Haul().gather(np.unique(videos).tolist(), read_video)


@dataclass(kw_only=True)
class Florence(Source):
    name = "florence"

    def read(self) -> Dataset:
        path = self.location
        if not path.is_file():
            path = require_files(
                self, r"Florence.*WorldCoordinates\.txt", "Florence_dataset_WorldCoordinates.txt"
            )[0]
        return CATALOG.dataset(path, read_florence(path))
