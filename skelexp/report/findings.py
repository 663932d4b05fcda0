"""What a report is about: for each representation, the stored runs behind it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from skelexp.classifiers.libsvm.settings import SVM
from skelexp.evaluation.splits import Protocol, Split
from skelexp.experiment.verdicts import QUALITY_FILE
from skelexp.model.recipe import Recipe
from skelexp.representations.base import Representation
from skelexp.skeleton import Dataset
from skelexp.store.runs import StoredRun

BINS = "representation.bins"
_COURSE_FILES = ("d1", "d1.t", "d2", "d2.t", "d2.scale", "d2.t.scale")
_SHEETS = ("confusion_matrix.csv", "grid.csv", "predictions.csv", "classes.csv")
_TITLES = {"rad": "RAD", "hjpd": "HJPD", "hod": "HOD", "cust": "Custom", "bop": "BoP", "fusion": "Fusion"}


def result_files(
    representation: Representation, result: Mapping[str, Any], synthetic: bool = False
) -> dict[str, str]:
    """The files of a run that are handed in, each with its name under ``results/``."""
    usual = [f"{representation.name}_{suffix}" for suffix in _COURSE_FILES]
    features = [*result.get("compact_files", usual), f"{representation.name}_d2.t.predict"]
    mark = "synthetic_" if synthetic else ""
    sheets = [*_SHEETS, QUALITY_FILE] if "quality" in result else _SHEETS
    return {name: name for name in features} | {name: mark + name for name in sheets}


@dataclass(frozen=True, kw_only=True)
class Entry:
    name: str
    """As in ``representation=name``."""
    stem: str
    """Unique in the report, and safe in any file system and in LaTeX."""
    recipe: Recipe
    """With the values that validation chose."""
    overrides: Sequence[str]
    """Those of ``run``, for any machine."""
    run: StoredRun
    """The one whose scores are the result."""
    curve: Mapping[int, StoredRun]
    """By number of bins, ascending. Empty where there was nothing to choose."""

    @property
    def title(self) -> str:
        return _TITLES.get(self.name, self.name.replace("_", " "))

    @property
    def representation(self) -> Representation:
        return self.recipe.representation

    @property
    def settings(self) -> dict[str, Any]:
        """The values really used, by config name."""
        return self.run.result["settings"]

    @property
    def axes(self) -> dict[str, list[float]]:
        """The classifier's grid: the values of each of its settings that has an effect."""
        grid = self.run.result["grid"]
        return {name: grid[name] for name in grid if name in self.chosen}

    @property
    def chosen(self) -> dict[str, float]:
        return self.recipe.svm.chosen

    @property
    def searched(self) -> dict[str, list[float]]:
        return {name: values for name, values in self.axes.items() if len(values) > 1}

    def exponents(self, name: str) -> tuple[float, float, float]:
        """The first, the last and the step of a searched setting, as powers of two."""
        powers = np.log2(self.searched[name])
        return powers[0], powers[-1], powers[1] - powers[0]

    @property
    def suits_grid_py(self) -> bool:
        """Whether LIBSVM's own tool would search the same grid with the same machine."""
        svm = self.recipe.svm
        plain = isinstance(svm, SVM) and svm.multiclass == "ovo" and not svm.class_weight
        return plain and len(self.searched) == 2 and not self.is_compact

    @property
    def is_compact(self) -> bool:
        """Whether its feature files are large, and so rounded and compressed."""
        return "compact_files" in self.run.result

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
    command: Sequence[str]
    """Repeats the report, from the top of an archive, with ``$SKELEXP_DATA`` naming the recordings."""
    own_files: Mapping[str, Path]
    """The user's configs and modules that the command needs, by their place in an archive."""

    @property
    def axis_names(self) -> list[str]:
        grids = (entry.run.result["grid"] for entry in self.entries)
        return list(dict.fromkeys(name for grid in grids for name in grid if name != "accuracy"))

    @cached_property
    def splits(self) -> list[Split]:
        return self.protocol.splits(self.dataset)

    @property
    def classifies(self) -> bool:
        """With one activity there is nothing to tell apart, and every accuracy would be 100%."""
        return len(self.dataset.class_names) > 1

    @property
    def for_course(self) -> bool:
        return bool(self.course) or self.dataset.name == "course"

    @property
    def nested(self) -> bool:
        return self.protocol.name == "loso"
