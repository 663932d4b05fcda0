"""A composed config as checked, typed settings."""

import hashlib
import inspect
import pkgutil
import shlex
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, TypeVar

from skelexp import __version__, user_code
from skelexp.classifiers.base import Classifier
from skelexp.classifiers.members import build_classifier
from skelexp.datasets.source import Source
from skelexp.errors import ConfigError, describe
from skelexp.evaluation.baselines import Baseline
from skelexp.evaluation.splits import Protocol
from skelexp.experiment.compose import INVOCATION, override_key
from skelexp.model.recipe import Recipe
from skelexp.options import Between, Options, unknown
from skelexp.representations.base import Representation
from skelexp.search.space import Dimension, Search
from skelexp.skeleton import Cleaning, Dataset, Layout
from skelexp.store.record import as_typed

Group = TypeVar("Group", bound=Options)


@dataclass(kw_only=True)
class General(Options):
    """The keys of config.yaml that belong to no group."""

    seed: int = 0
    baselines: Sequence[Baseline] = ()
    cache_mb: Annotated[float, Between(0, 1e6)] = 256


_GROUPS = ("dataset", "layout", "representation", "svm", "cleaning", "protocol", "search")


MOVED = {"skelexp.datasets.own.CSV": "skelexp.datasets.user_files.UserFiles"}
"""Classes that released configs name as ``_target_``, with the places they have now."""


def _group(kind: type[Options], config: Mapping[str, Any]) -> Mapping[str, Any]:
    settings = config.get(kind.group)
    if not isinstance(settings, Mapping):
        raise ConfigError(f"{kind.group} must be a group of settings, not {settings!r}")
    return settings


def _build(kind: type[Group], config: Mapping[str, Any]) -> Group:
    settings = _group(kind, config)
    if kind in (Source, Representation):
        target = settings.get("_target_")
        try:
            found = pkgutil.resolve_name(MOVED.get(str(target), str(target)))
        except Exception as error:  # importing a user's module can raise anything
            raise ConfigError(f"{kind.group}._target_: cannot load {target}: {describe(error)}") from None
        if not (isinstance(found, type) and issubclass(found, kind)):
            raise ConfigError(f"{kind.group}._target_: {target} is not a {kind.__module__}.{kind.__name__}")
        kind = found
    return kind.from_settings({key: value for key, value in settings.items() if key != "_target_"})


@dataclass(frozen=True, kw_only=True)
class Settings:
    source: Source
    layout: Layout | None
    recipe: Recipe
    protocol: Protocol
    general: General
    search: Search | None
    dimensions: Mapping[str, Dimension] = field(default_factory=dict)
    config: Mapping[str, Any]
    overrides: Sequence[str]
    config_dir: str | None

    @classmethod
    def from_config(cls, composed: Mapping[str, Any]) -> "Settings":
        config = {key: value for key, value in composed.items() if key != INVOCATION}
        invocation, general = composed[INVOCATION], General().settings()
        for key in config.keys() - {*_GROUPS, *general}:
            raise ConfigError(unknown("setting", key, [*_GROUPS, *general]))
        # A user's own representation may sit in either folder, whichever way we were started.
        user_code.add_folders(*filter(None, [Path.cwd(), invocation["config_dir"]]))
        classifier = build_classifier(_group(Classifier, config))
        recipe = Recipe(_build(Representation, config), classifier, _build(Cleaning, config))
        search = _build(Search, config) if config.get("search") else None
        return cls(
            general=General.from_settings({key: config[key] for key in general if key in config}),
            source=_build(Source, config),
            layout=_build(Layout, config) if config.get("layout") else None,
            recipe=recipe,
            protocol=_build(Protocol, config),
            search=search,
            dimensions=search.dimensions(recipe, set(map(override_key, invocation["overrides"])))
            if search
            else {},
            config=config,
            **invocation,
        )

    def load_dataset(self) -> Dataset:
        return self.source.load(self.layout)

    def key(self, dataset: Dataset) -> str:
        """The same for the same data, settings and code. A study's number of trials is no part of it."""
        # People edit representations between versions. A built-in one may span several files.
        builtin = sorted(Path(inspect.getfile(Representation)).parent.rglob("*.py"))
        code = [
            path.read_bytes() for path in (*builtin, Path(inspect.getfile(type(self.recipe.representation))))
        ]
        searched = self.search and (self.search.sampler, self.dimensions)
        choices = self.recipe.settings(), self.protocol.on(dataset), self.general.seed, self.general.baselines
        whole = repr(
            (__version__, dataset.fingerprint, self.recipe.representation.name, code, choices, searched)
        )
        return hashlib.sha256(whole.encode()).hexdigest()[:20]

    def command(self, fixed: Mapping[str, Any]) -> str:
        """The single run with these values in place of a search."""
        keys = {override: override_key(override) for override in self.overrides}
        kept = [
            override for override, key in keys.items() if key.split(".")[0] != "search" and key not in fixed
        ]
        if self.search and "experiment" in keys.values():
            kept.append("search=none")
        folder = ["--config-dir", self.config_dir] if self.config_dir else []
        values = [f"{key}={as_typed(value)}" for key, value in fixed.items()]
        return shlex.join(["python", "-m", "skelexp", *folder, *kept, *values])
