"""The runs behind a report: taken from the store where it has them, and made where it does not."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress

import numpy as np

from skelexp.errors import ConfigError, TrackingError
from skelexp.evaluation.bins import choose_bins, recipe_by_round
from skelexp.evaluation.experiment import EVERYONE, Chooser
from skelexp.experiment.job import Job
from skelexp.experiment.session import Session
from skelexp.experiment.settings import Settings
from skelexp.progress import track
from skelexp.report.findings import Entry, Findings, needed_files
from skelexp.report.plan import Plan, Series
from skelexp.report.repeating import own_files, report_command
from skelexp.store.runs import StoredRun, finished_runs


class ReportRuns:
    def __init__(self, plan: Plan) -> None:
        """Reads the data, and checks every series against it."""
        self._plan, self._session, self._series = plan, Session(), []
        self.made = self.reused = 0
        self.left_out: list[str] = []
        """Why each default that the layout cannot give is missing."""
        for series in plan.series:
            try:
                self.task = self._session.open(series.first)
                self._series.append(series)
            except ConfigError as error:
                self.left_out.append(str(error))
                if not plan.by_default or len(self.left_out) == len(plan.series):
                    raise

    def findings(self) -> Findings:
        dataset, settings, entries = self.task.dataset, self.task.settings, list[Entry]()
        for series in self._series:
            entries.append(self._entry(series, _stem(series.name, [entry.stem for entry in entries])))
        own = own_files(settings)
        return Findings(
            dataset=dataset,
            protocol=settings.protocol.on(dataset),
            entries=entries,
            course=self._plan.course,
            command=report_command(self._plan, [entry.name for entry in entries], dataset, own),
            own_files=own,
        )

    def _entry(self, series: Series, stem: str) -> Entry:
        settings, representation = series.by_bins, series.first.recipe.representation
        curve = {
            bins: self._stored(Job(settings[bins], self._session)) for bins in track(settings, series.name)
        }
        if len(curve) == 1:
            return Entry(series.name, stem, representation, run=curve.popitem()[1], curve={})
        validation = {bins: _validation_by_round(run) for bins, run in curve.items()}
        chosen = {
            split: choose_bins({bins: validation[bins][split] for bins in curve})
            for split in validation[min(curve)]
        }
        agreed = len(set(chosen.values())) == 1
        run = curve[chosen[EVERYONE]] if agreed else self._by_round(settings, chosen)
        return Entry(series.name, stem, representation, run, curve)

    def _by_round(self, settings: Mapping[int, Settings], chosen: Mapping[str, int]) -> StoredRun:
        """A run in which each round has the bins that its own validation chose."""
        job = Job(settings[chosen[EVERYONE]], self._session)
        job.record.name += ", bins by round"
        recipes = {split: settings[bins].recipe for split, bins in chosen.items()}
        keys = [(split, settings[bins].key(self.task.dataset)) for split, bins in chosen.items()]
        by_round = ", ".join(f"{split}: {bins}" for split, bins in chosen.items())
        return self._stored(
            job,
            recipe_by_round(self.task.bench, recipes, job.settings.protocol.folds),
            remark=f"Bins, as skelexp report chose them by validation: {by_round}\n",
            key=hashlib.sha256(repr(keys).encode()).hexdigest()[:20],
        )

    def _stored(self, job: Job, choose: Chooser | None = None, remark: str = "", key: str = "") -> StoredRun:
        key = key or job.settings.key(self.task.dataset)
        # The oldest, so that the ids in a report stay the same when a run is repeated.
        for run in reversed(finished_runs(key)):
            with suppress(TrackingError):  # its files are gone
                on_disk = run.store.folder(run.run.info.artifact_uri)
                names = needed_files(job.settings.recipe.representation) if on_disk else []
                if run.result and all(map(run.path, names)):
                    self.reused += 1
                    return run
        job.run(choose, remark, key)
        self.made += 1
        return finished_runs(key)[0]


def _validation_by_round(run: StoredRun) -> dict[str, float]:
    rounds = {each["split"]: each["cv_accuracy"] for each in run.result["rounds"]}
    return rounds | {EVERYONE: np.max(run.result["grid"]["accuracy"])}


def _stem(name: str, taken: Sequence[str]) -> str:
    stem = re.sub(r"[^a-z0-9_-]+", "_", name.lower()).strip("_-")[:40] or "representation"
    while stem in taken:
        stem += "_"
    return stem
