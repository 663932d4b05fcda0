"""UTKinect-Action3D: long recordings of a frame a row, cut into clips by actionLabel.txt."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from skelexp.datasets.catalog import Catalog, Reading, numbered, require_files
from skelexp.datasets.source import Source
from skelexp.errors import DataError
from skelexp.formats.files import read_lines
from skelexp.formats.public import utkinect
from skelexp.options import unknown
from skelexp.skeleton import Clip, Dataset

LABELS_NAME = r"actionLabel\.txt"

CATALOG = Catalog(
    name="utkinect",
    credit="UTKinect-Action3D (Xia, Chen and Aggarwal, CVPR Workshops 2012)",
    activities=numbered(
        "walk, sit down, stand up, pick up, carry, throw, push, pull, wave hands, clap hands"
    ),
    subjects=10,
    clips=199,
    train_subjects=(1, 3, 5, 7, 9),
)

_ACTIONS = {name.replace(" ", ""): number for number, name in CATALOG.activities.items()}


@dataclass(frozen=True)
class Stretch:
    """An action, from its first frame number to its last."""

    label: int
    first: int
    last: int


def read_uncut(path: Path) -> Clip:
    return utkinect.read(path)[0].person(0)


def read_labels(path: Path) -> dict[str, list[Stretch]]:
    """The actions of each recording, by a name such as s01_e01."""
    recordings: dict[str, list[Stretch]] = {}
    stretches: list[Stretch] | None = None
    for line, text in enumerate(read_lines(path), 1):
        text = " ".join(re.sub(r'[:,;"]', " ", text).lower().split())
        if re.fullmatch(r"s\d+_e\d+", text):
            stretches = recordings.setdefault(text, [])
        elif stretches is not None and (
            row := re.fullmatch(r"(\D+) (?:(\d{1,15}) (\d{1,15})|nan nan)", text)
        ):
            if (action := row[1].replace(" ", "")) not in _ACTIONS:
                raise DataError(f"{path}, line {line}: {unknown('action', action, _ACTIONS)}")
            if row[2]:
                stretches.append(Stretch(_ACTIONS[action], int(row[2]), int(row[3])))
        elif stretches is not None and text and not text.startswith("#"):
            raise DataError(f"{path}, line {line}: expected 'action: first last', found {text[:40]!r}")
    if not recordings:
        raise DataError(f"{path}, line 1: expected the name of a recording, such as s01_e01")
    return recordings


def _cut(path: Path, labels: dict[str, list[Stretch]]) -> Iterator[Clip]:
    whole = read_uncut(path)
    if whole.name not in labels:
        raise DataError(f"{path}: actionLabel.txt has no actions for {whole.name}")
    ids = whole.frame_numbers
    for stretch in sorted(labels[whole.name], key=lambda each: CATALOG.activities[each.label]):
        action = CATALOG.activities[stretch.label]
        inside = (stretch.first <= ids) & (ids <= stretch.last)
        if not inside.any():
            raise DataError(
                f"{path}: no row for {action}, frames {stretch.first}-{stretch.last}. Is it cut short?"
            )
        clip = whole.frames(inside)
        name = f"{whole.name}_{action.replace(' ', '_')}"
        yield CATALOG.identify(clip, stretch.label, int(whole.name[1:].split("_")[0]), name)


@dataclass(kw_only=True)
class UTKinect(Source):
    name = "utkinect"

    def recordings(self) -> list[Path]:
        return require_files(self, r"joints_s\d+_e\d+\.txt", "joints/joints_s01_e01.txt")

    def labels(self) -> dict[str, list[Stretch]]:
        return read_labels(require_files(self, LABELS_NAME, "actionLabel.txt")[0])

    def read(self) -> Dataset:
        files, labels = self.recordings(), self.labels()
        return CATALOG.dataset(self.location, Reading().gather(files, lambda path: _cut(path, labels)))
