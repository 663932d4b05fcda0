"""The runs behind a report: taken from the store where it has them, and made where it does not."""

import hashlib
import re
from collections.abc import Callable, Mapping
from contextlib import suppress

from skelexp.cli.report_plan import Series
from skelexp.errors import TrackingError
from skelexp.evaluation.experiment import EVERYONE
from skelexp.evaluation.selection import Selection, select
from skelexp.evaluation.workbench import Workbench
from skelexp.experiment.job import Job
from skelexp.experiment.session import Session
from skelexp.experiment.settings import Settings
from skelexp.progress import track
from skelexp.report.findings import Entry, choose_bins, needed_files
from skelexp.skeleton import Indices
from skelexp.store.runs import StoredRun, finished_runs


class Gatherer:
    def __init__(self, session: Session, bench: Workbench) -> None:
        self._session, self._bench = session, bench
        self._stems: set[str] = set()
        self.made = self.reused = 0

    def entry(self, series: Series) -> Entry:
        points = series.points
        curve = {bins: self._single(points[bins]) for bins in track(points, series.name)}
        run = next(iter(curve.values()))
        if len(curve) > 1:
            chosen = choose_bins(curve)
            agreed = len(set(chosen.values())) == 1
            run = curve[chosen[EVERYONE]] if agreed else self._nested(points, chosen)
        stem = re.sub(r"[^a-z0-9_-]+", "_", series.name.lower()).strip("_-")[:40] or "representation"
        while stem in self._stems:
            stem += "_"
        self._stems.add(stem)
        return Entry(
            name=series.name,
            stem=stem,
            representation=series.first.recipe.representation,
            run=run,
            curve=curve if len(curve) > 1 else {},
        )

    def _single(self, settings: Settings) -> StoredRun:
        key = settings.key(self._bench.dataset)
        return self._obtain(key, settings, Job(settings, self._session).run)

    def _nested(self, points: Mapping[int, Settings], chosen: Mapping[str, int]) -> StoredRun:
        """A run in which each round has the bins that its own validation chose."""
        bench, settings = self._bench, points[chosen[EVERYONE]]
        rounds = [(name, points[bins].key(bench.dataset)) for name, bins in chosen.items()]
        key = hashlib.sha256(repr(rounds).encode()).hexdigest()[:20]

        def choose(name: str, train: Indices) -> Selection:
            return select(bench, points[chosen[name]].recipe, train, settings.protocol.folds)

        def make() -> None:
            job = Job(settings, self._session)
            job.record.name += ", bins by round"
            by_round = ", ".join(f"{name}: {bins}" for name, bins in chosen.items())
            job.run(choose, f"Bins, as skelexp report chose them by validation: {by_round}\n", key)

        return self._obtain(key, settings, make)

    def _obtain(self, key: str, settings: Settings, make: Callable[[], object]) -> StoredRun:
        # The oldest, so that the ids in a report stay the same when a run is repeated.
        for run in reversed(finished_runs(key)):
            with suppress(TrackingError):  # its files are gone
                on_disk = run.store.folder(run.run.info.artifact_uri)
                names = needed_files(settings.recipe.representation) if on_disk else []
                if run.result and all(map(run.path, names)):
                    self.reused += 1
                    return run
        make()
        self.made += 1
        return finished_runs(key)[0]
