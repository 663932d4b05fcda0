"""What a report is about: for each representation, the stored runs behind it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from skelexp.evaluation.experiment import EVERYONE
from skelexp.evaluation.selection import plateau_middle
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


def choose_bins(curve: Mapping[int, StoredRun]) -> dict[str, int]:
    """The bins with the best validation accuracy, for each round and for the model that is kept.

    Under ``loso`` a subject is validated on in every round but its own, so one choice for all rounds
    would have seen every test subject.
    """
    bins = list(curve)
    scores = [
        {each["split"]: each["cv_accuracy"] for each in run.result["rounds"]}
        | {EVERYONE: np.max(run.result["grid"]["accuracy"])}
        for run in curve.values()
    ]
    places = np.arange(len(bins))[:, None]
    return {name: bins[plateau_middle(places, np.array([s[name] for s in scores]))] for name in scores[0]}


@dataclass(frozen=True, kw_only=True)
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
    def nested(self) -> bool:
        return self.protocol.name == "loso"
