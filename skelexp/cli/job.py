"""What a single run and a study have in common: their data, their record and their verdict."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

import yaml
from cachetools import LRUCache

from skelexp.cli.settings import Settings
from skelexp.datasets.audit import require_sound
from skelexp.display import summary
from skelexp.display.ranking import Verdict
from skelexp.errors import ConfigError, TrackingError, describe
from skelexp.evaluation.experiment import Chooser, Outcome, evaluate
from skelexp.evaluation.workbench import Workbench
from skelexp.experiment.files import run_files
from skelexp.experiment.values import recipe_params, run_metrics, version_tags
from skelexp.store.connection import open_store
from skelexp.store.record import KEY, KIND, SYNTHETIC, Record

if TYPE_CHECKING:
    from mlflow.entities import Run

SUMMARY_FILE = "summary.txt"

# The jobs of one sweep share their data and whatever was computed from it.
_benches: LRUCache[str, Workbench] = LRUCache(2)


class Job:
    def __init__(self, settings: Settings, *, brief: bool = False, quiet: bool = False) -> None:
        """``brief`` is for one of many jobs; ``quiet`` prints nothing."""
        self.settings, self._brief, self._quiet = settings, brief, quiet
        self.experiment = settings.source.name
        name, kind = settings.recipe.representation.name, "study" if settings.search else "run"
        self.record = Record(
            name=f"{name} search" if settings.search else name, tags={KIND: kind} | version_tags()
        )
        self.verdict = Verdict()

    def say(self, text: str) -> None:
        if not self._quiet:
            print(text, flush=True)

    def open_data(self) -> Workbench:
        settings = self.settings
        key = repr((settings.source, settings.layout, settings.general.cache_mb))
        fresh = key not in _benches
        if fresh:
            dataset = settings.load_dataset()
            self.experiment = dataset.name
            require_sound(dataset)
            _benches[key] = Workbench(dataset, settings.general.cache_mb)
        bench = _benches[key]
        self.experiment, self.verdict.synthetic = bench.dataset.name, bench.dataset.synthetic
        self.record.tags |= {
            KEY: settings.key(bench.dataset),
            SYNTHETIC: str(bench.dataset.synthetic).lower(),
        }
        if bench.dataset.synthetic:
            self.record.name += " (synthetic)"
        bench.check(settings.recipe)
        if fresh or not self._brief:
            self.say(
                summary.reading(bench.dataset, bench.cleaned(settings.recipe.cleaning)[1], settings.protocol)
            )
        return bench

    def context_params(self, bench: Workbench) -> dict[str, Any]:
        settings, dataset = self.settings, bench.dataset
        source = {f"dataset.{name}": value for name, value in settings.source.settings().items()}
        return source | {
            "dataset": dataset.name,
            "dataset.path": dataset.origin,
            "dataset.fingerprint": dataset.fingerprint,
            "layout": dataset.layout.name,
            "protocol": settings.protocol.on(dataset).name,
            "protocol.folds": settings.protocol.folds,
            "seed": settings.general.seed,
        }

    def evaluate(self, bench: Workbench, choose: Chooser | None = None) -> Outcome:
        recipe, protocol, general = self.settings.recipe, self.settings.protocol, self.settings.general
        return evaluate(
            bench, recipe, protocol, baselines=general.baselines, choose=choose, seed=general.seed
        )

    def conclude(self, outcome: Outcome, more: str = "") -> None:
        """Print the result at once, then fill the record."""
        settings, record = self.settings, self.record
        self.say(summary.result(outcome, matrix=not self._brief) + (f"\n{more}" if more else ""))
        record.params |= self.context_params(outcome.bench) | recipe_params(outcome.model.recipe)
        record.metrics |= run_metrics(outcome)
        self.verdict.params, self.verdict.metrics = record.params, record.metrics
        reading = summary.reading(outcome.bench.dataset, outcome.repairs, settings.protocol)
        record.files |= run_files(outcome) | {
            "config.yaml": yaml.safe_dump(
                dict(settings.config), sort_keys=False, allow_unicode=True
            ).encode(),
            SUMMARY_FILE: f"{reading}\n{summary.result(outcome)}\n{more}".encode(),
        }

    @contextmanager
    def logging_failure(self) -> Iterator[None]:
        """Leave a FAILED run with the cause, which matters more than a store that fails too."""
        try:
            yield
        except (ConfigError, BrokenPipeError):  # refused before any work, or nobody is reading
            raise
        except Exception as error:
            self.record.fail(error)
            self.record.params |= recipe_params(self.settings.recipe) | {"dataset": self.experiment}
            self.verdict.error = describe(error)
            with suppress(TrackingError):
                open_store().log(self.experiment, self.record)
            raise

    def say_where(self, run: "Run") -> None:
        store, self.verdict.run_id = open_store(), run.info.run_id
        facts = [("Run", f"{run.info.run_id} in {store.shown}; browse it with `skelexp ui`")]
        if (folder := store.folder(run.info.artifact_uri)) and not self._brief:
            facts.append(("Files", str(folder)))
        self.say(summary.lines(facts))
