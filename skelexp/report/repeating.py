"""What another machine needs to make the same runs: a command without our paths, and the user's files."""

import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path

from skelexp import user_code
from skelexp.experiment.settings import Settings
from skelexp.report.plan import Plan
from skelexp.resources import CONF
from skelexp.skeleton import Dataset

_OWN = "own"
_MANIFEST = f"{_OWN}/manifest.csv"


def report_command(plan: Plan, names: Sequence[str], dataset: Dataset, own: Mapping[str, Path]) -> str:
    source, words, replaced = plan.series[0].first.source, [], {"dataset.path", "dataset.manifest"}
    if source.name == "auto":
        words.append(f"dataset={dataset.name}")
        replaced.add("dataset")
    words += [str(each.input_line) for each in plan.overrides if each.key_or_group not in replaced]
    if source.path and not dataset.synthetic:
        words.append("dataset.path=${oc.env:SKELEXP_DATA}")
    if _MANIFEST in own:
        words.append(f"dataset.manifest={_MANIFEST}")
    folder = ["--config-dir", _OWN] if own else []
    return shlex.join(["skelexp", "report", *words, f"representation={','.join(names)}", *folder])


def own_files(settings: Settings) -> dict[str, Path]:
    """By their place in an archive. Call it after the runs, which import the user's modules."""
    folders = [Path(settings.config_dir)] if settings.config_dir else []
    files = {}
    for folder in folders:
        for group in (path.name for path in CONF.iterdir() if path.is_dir()):
            files |= {path.relative_to(folder).as_posix(): path for path in (folder / group).rglob("*.yaml")}
    for name, path in user_code.imported_from([Path.cwd(), *folders]).items():
        files[name.replace(".", "/") + ("/__init__.py" if path.name == "__init__.py" else ".py")] = path
    if manifest := settings.source.settings().get("manifest"):
        files["manifest.csv"] = Path(manifest)
    return {f"{_OWN}/{place}": path for place, path in files.items()}
