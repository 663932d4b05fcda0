"""What a report is about: for each representation, the stored runs behind it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from skelexp.evaluation.splits import Protocol
from skelexp.representations.base import Representation
from skelexp.skeleton import Dataset
from skelexp.store.runs import StoredRun

BINS = "representation.bins"
COURSE_FILES = ("d1", "d1.t", "d2", "d2.t", "d2.scale", "d2.t.scale", "d2.t.predict")
SHEETS = ("confusion_matrix.csv", "grid.csv", "predictions.csv", "classes.csv")


def needed_files(representation: Representation) -> list[str]:
    return [*(f"{representation.name}_{suffix}" for suffix in COURSE_FILES), *SHEETS]


def short_id(run: StoredRun) -> str:
    return run.id[:8]


@dataclass(frozen=True)
class Entry:
    name: str
    """As in ``representation=name``."""
    stem: str
    """Unique in the report, and safe in any file system and in LaTeX."""
    representation: Representation
    run: StoredRun
    """The one whose scores are the result."""
    curve: Mapping[int, StoredRun]
    """By number of bins, ascending. Empty where there was nothing to choose."""

    @property
    def title(self) -> str:
        return self.name.upper() if self.name in ("rad", "hjpd", "hod") else self.name

    @property
    def settings(self) -> dict[str, Any]:
        """The values really used, by config name."""
        return self.run.result["settings"]

    @property
    def axes(self) -> dict[str, list[float]]:
        """The classifier's grid: the values of each of its settings that has an effect."""
        grid = self.run.result["grid"]
        return {name: grid[name] for name in grid if self.settings.get(f"svm.{name}", "auto") != "auto"}

    @property
    def chosen(self) -> dict[str, float]:
        return {name: self.settings[f"svm.{name}"] for name in self.axes}

    @property
    def searched(self) -> dict[str, list[float]]:
        return {name: values for name, values in self.axes.items() if len(values) > 1}

    @property
    def round_bins(self) -> list[int]:
        return [each["settings"][BINS] for each in self.run.result["rounds"]]

    @property
    def runs(self) -> list[StoredRun]:
        return list({run.id: run for run in (*self.curve.values(), self.run)}.values())


@dataclass(frozen=True, kw_only=True)
class Findings:
    dataset: Dataset
    protocol: Protocol
    entries: Sequence[Entry]
    course: str | None
    command: str
    """Repeats the report, from the top of an archive, with ``$SKELEXP_DATA`` naming the recordings."""
    own_files: Mapping[str, Path]
    """The user's configs and modules that the command needs, by their place in an archive."""

    @property
    def axis_names(self) -> list[str]:
        grids = (entry.run.result["grid"] for entry in self.entries)
        return list(dict.fromkeys(name for grid in grids for name in grid if name != "accuracy"))

    @property
    def nested(self) -> bool:
        return self.protocol.name == "loso"
