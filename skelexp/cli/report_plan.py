"""From the arguments of ``skelexp report`` to the checked settings of each run that it needs."""

import itertools
import shlex
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Glob, Override

from skelexp.errors import ConfigError
from skelexp.experiment.compose import compose, explained, load_config
from skelexp.experiment.settings import Settings
from skelexp.resources import CONF
from skelexp.skeleton import Dataset

COURSES = {"473": ("rad", "cust"), "573": ("rad", "hjpd", "hod")}
_GROUP = "representation"
_SPREAD = (0.5, 0.75, 1, 1.5, 2, 2.5, 3)
"""The bins tried by default, as multiples of the representation's own."""
_MOST_VALUES = 100
_OWN = "own"


@dataclass(frozen=True)
class Series:
    name: str
    points: Mapping[Any, Settings]
    """By number of bins, ascending; or one, under None, where there is nothing to vary."""

    @property
    def first(self) -> Settings:
        return next(iter(self.points.values()))


def _values(override: Override) -> list[Any]:
    if override.is_interval_sweep() or isinstance(override.value(), Glob):
        raise ConfigError(f"{override.input_line}: list the values, with commas between them")
    found = override.sweep_iterator() if override.is_sweep_override() else [override.value()]
    values = list(itertools.islice(found, _MOST_VALUES + 1))
    values = values[0] if len(values) == 1 and isinstance(values[0], list) else values
    if not 0 < len(values) <= _MOST_VALUES:
        raise ConfigError(f"{override.input_line}: give from 1 to {_MOST_VALUES} values")
    return values


def _builtin_names() -> set[str]:
    return {path.stem for path in (CONF / _GROUP).glob("*.yaml")}


def _builtin_case(name: str) -> str:
    return name.lower() if name.lower() in _builtin_names() else name


class Plan:
    def __init__(self, overrides: Sequence[str], config_dir: str | None, course: str | None) -> None:
        """``cust.ring=...`` is for one representation, ``representation.ring=...`` for all with a ring."""
        with explained():
            parsed = OverridesParser.create().parse_overrides(list(overrides))
        self._folder = config_dir
        self._overrides = [each for each in parsed if each.key_or_group != _GROUP]
        named = [
            _builtin_case(str(name))
            for each in parsed
            if each.key_or_group == _GROUP
            for name in _values(each)
        ]
        if not (named or course):
            named = self._of_preset()
        self.by_default = not (named or course)
        names = list(dict.fromkeys(named or COURSES[course or "573"]))
        shared: list[Override] = []
        own: list[Override] = []
        for each in self._overrides:
            head, _, setting = each.key_or_group.partition(".")
            mine = head in (_GROUP, *names) and bool(setting)
            if not mine and head in _builtin_names():
                raise ConfigError(f"{each.input_line}: this report has {', '.join(names)}, and no {head}")
            if each.is_sweep_override() and not (mine and setting == "bins"):
                raise ConfigError(
                    f"{each.input_line}: a report varies only the representation and its bins; give one value"
                )
            (own if mine else shared).append(each)
        self._shared = [str(each.input_line) for each in shared]
        # Those for one representation come last, and so win.
        own.sort(key=lambda each: not each.key_or_group.startswith(f"{_GROUP}."))
        plain = {name: self._compose(name, []) for name in names}
        taken = {name: [each for each in own if _is_for(each, name, plain[name])] for name in names}
        for each in own:
            if not any(each in some for some in taken.values()):
                taken[names[0]].append(each)  # where Hydra refuses it, with the valid choices
        self.series = [self._series(name, plain[name], taken[name]) for name in names]

    def _of_preset(self) -> list[str]:
        """The representations that ``experiment=`` sweeps over or puts in place of the default."""
        preset = [str(each.input_line) for each in self._overrides if each.key_or_group == "experiment"]
        if not preset:
            return []
        usual, own = load_config([]).hydra, load_config(preset, self._folder).hydra
        if swept := (own.sweeper.get("params") or {}).get(_GROUP):
            return _values(OverridesParser.create().parse_override(f"{_GROUP}={swept}"))
        return (
            [own.runtime.choices[_GROUP]]
            if own.runtime.choices[_GROUP] != usual.runtime.choices[_GROUP]
            else []
        )

    def _compose(self, name: str, own: Sequence[Override]) -> dict[str, Any]:
        lines = [str(each.input_line).replace(each.key_or_group.partition(".")[0], _GROUP, 1) for each in own]
        return compose([*self._shared, f"{_GROUP}={name}", *lines], self._folder)

    def _series(self, name: str, config: dict[str, Any], own: Sequence[Override]) -> Series:
        binned = [each for each in own if each.key_or_group.partition(".")[2] == "bins"]
        if others := [each for each in own if each not in binned]:
            config = self._compose(name, others)
        settings = Settings.from_config(config)
        if settings.search:
            raise ConfigError("a report chooses bins, C and gamma on its own grids; add search=none")
        has = settings.recipe.representation.settings()
        overruled = has.get("distance_bins") and has.get("angle_bins")
        if binned and "bins" not in has:
            raise ConfigError(f"{binned[-1].input_line}: {name} has no bins")
        if overruled or not (binned or isinstance(has.get("bins"), int)):
            return Series(name, {None: settings})
        counts = _values(binned[-1]) if binned else [max(1, round(has["bins"] * each)) for each in _SPREAD]
        # On a copy, since composing costs as much as a small run.
        varied = [Settings.from_config(config | {_GROUP: config[_GROUP] | {"bins": n}}) for n in counts]
        if len(counts) > 1 and not all(isinstance(n, int) for n in counts):
            raise ConfigError(f"{binned[-1].input_line}: the bins to compare must be whole numbers")
        return Series(name, dict(sorted(zip(counts, varied, strict=True), key=lambda pair: pair[0])))

    def command(self, dataset: Dataset, own_files: Mapping[str, Path]) -> str:
        """The same report on another machine: without this one's paths, and with ``auto`` spelled out."""
        source, names = self.series[0].first.source, [series.name for series in self.series]
        dropped = {"dataset.path", "dataset.manifest", *(["dataset"] if source.name == "auto" else [])}
        words = [f"dataset={dataset.name}"] if source.name == "auto" else []
        words += [str(each.input_line) for each in self._overrides if each.key_or_group not in dropped]
        words += ["dataset.path=${oc.env:SKELEXP_DATA}"] if source.path and not dataset.synthetic else []
        words += [f"dataset.manifest={place}" for place in self._manifest()]
        folder = ["--config-dir", _OWN] if own_files else []
        return shlex.join(["skelexp", "report", *words, f"{_GROUP}={','.join(names)}", *folder])

    def own_files(self) -> dict[str, Path]:
        """The user's configs, and those of their modules that were imported. Call it after the runs."""
        folder = self.series[0].first.config_dir
        roots = [Path(folder)] if folder else []
        groups = {"experiment", *(path.name for path in CONF.iterdir() if path.is_dir())}
        files = {
            path.relative_to(root): path
            for root in roots
            for group in groups
            for path in (root / group).rglob("*.yaml")
        }
        for name, module in list(sys.modules.items()):
            file = getattr(module, "__dict__", {}).get("__file__")
            if file and name.partition(".")[0] not in ("skelexp", "hydra_plugins", "__main__"):
                stem = name.replace(".", "/")
                for root, place in itertools.product(
                    [Path.cwd(), *roots], (f"{stem}.py", f"{stem}/__init__.py")
                ):
                    if Path(file) == root / place:
                        files[Path(place)] = Path(file)
        return {f"{_OWN}/{place.as_posix()}": path for place, path in files.items()} | self._manifest()

    def _manifest(self) -> dict[str, Path]:
        """A table of labels that was named by a path of this machine."""
        path = self.series[0].first.source.settings().get("manifest")
        return {f"{_OWN}/manifest.csv": Path(path)} if path else {}


def _is_for(override: Override, name: str, config: Mapping[str, Any]) -> bool:
    head, setting = override.key_or_group.split(".")[:2]
    return head == name or (head == _GROUP and (setting in config[_GROUP] or override.is_add()))
