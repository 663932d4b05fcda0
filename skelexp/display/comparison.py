"""Stored runs side by side."""

from collections.abc import Sequence

from skelexp.classifiers.members import TUNED
from skelexp.display.terminal import interval, percent, printable, table
from skelexp.evaluation.significance import fewest_subjects, holm, paired_p_value
from skelexp.store.record import KEY
from skelexp.store.runs import StoredRun

_TESTED = {
    "accuracy": "test clips",
    "segment_f1": "test stretches, by segment F1",
    "quality": "test attempts, by how well they are judged",
}
_LEVEL = 0.05
_FEWEST_FOR_ONE = fewest_subjects(1, _LEVEL)


def comparison(runs: Sequence[StoredRun], by: str, top: int) -> str:
    """One table for each data set and split. Of exact repeats, the first stands for all."""
    groups: dict[tuple[str, str], dict[str, StoredRun]] = {}
    for run in runs:
        groups.setdefault(run.data_and_split, {}).setdefault(run.tags[KEY], run)
    ranked = [
        sorted(
            group.values(), key=lambda run: (-(run.test if by == "test" else run.validation), -run.validation)
        )
        for group in groups.values()
    ]
    parts = [_ranking(group[:top], len(group)) for group in ranked]
    if len(parts) > 1:
        parts.insert(0, "Runs on different data or splits cannot be compared, so each has its own table.")
    return "\n\n".join(parts)


def _ranking(runs: Sequence[StoredRun], total: int) -> str:
    first = runs[0]
    counts = [run.by_subject for run in runs]
    subjects = len(counts[0])
    p_values = holm([paired_p_value(counts[0], other) for other in counts[1:]])
    needed = fewest_subjects(len(p_values), _LEVEL)
    verdicts = [["", "", ""]]
    for run, p in zip(runs[1:], p_values, strict=True):
        gap = 100 * (run.test - first.test)
        verdict = "more than noise" if p < _LEVEL else "may be noise"
        if subjects < needed:  # no outcome at all would reach the level
            verdict = "cannot tell"
        verdicts.append([f"{gap:+.1f}", f"{p:.3f}" if subjects > 1 else "", verdict])
    rows = [
        [
            run.id[:8],
            _label(run, runs),
            percent(run.validation),
            percent(run.test),
            interval(*(run.metrics[f"test_{run.score}_{end}"] for end in ("low", "high"))),
            *verdict,
        ]
        for run, verdict in zip(runs, verdicts, strict=True)
    ]
    tested = _TESTED[first.score]
    protocol = first.params["protocol"]
    if protocol == "loso" and subjects < 2:  # there was nobody to leave out
        protocol = "folds of clips"
    title = (
        f"{printable(first.params['dataset'])}{' (synthetic)' if first.synthetic else ''},"
        f" {protocol}, data {first.data_and_split[0][:8]}:"
        f" {first.metrics['n_test']:.0f} {tested}"
    )
    lines = [
        title,
        table(rows, ["run", "settings", "validation", "test", "95% interval", "gap", "p", "verdict"]),
    ]
    if total > len(runs):
        lines.append(f"{total - len(runs)} more runs; --top shows them.")
    if len(runs) > 1 and subjects >= needed:
        lines.append(f"Gaps are to the first run. p: paired over {subjects} subjects, Holm-adjusted.")
    elif len(runs) > 1 and subjects >= _FEWEST_FOR_ONE:
        lines.append(
            f"{len(p_values)} paired tests at once need {needed} test subjects, and here are {subjects}."
            " Name two runs, as in `skelexp compare RUN RUN`."
        )
    elif len(runs) > 1:
        advice = "; try protocol=loso" if protocol == "standard" else ""
        lines.append(f"A paired test needs {_FEWEST_FOR_ONE} test subjects, and here are {subjects}{advice}.")
    return "\n".join(lines)


def _label(run: StoredRun, runs: Sequence[StoredRun]) -> str:
    """Its name, and the settings that tell it from the other runs of its representation."""
    kin = [other.params for other in runs if other.params["representation"] == run.params["representation"]]
    differing = [
        key
        for key, value in sorted(run.params.items())
        if "." in key or key == "seed"
        if not key.startswith(("search.", "dataset."))
        and any(params.get(key, value) != value for params in kin)
    ]
    shown = [key for key in differing if key not in TUNED] or differing
    values = [f"{float(run.params[key]):.4g}" if key in TUNED else run.params[key] for key in shown]
    words = [
        f"{key.removeprefix('representation.')}={value}" for key, value in zip(shown, values, strict=True)
    ]
    name = run.name.removesuffix(" (synthetic)")
    named = {word.partition("=")[0] for word in name.split() if "=" in word}
    return " ".join([name, *(word for word in words if word.partition("=")[0].split(".")[-1] not in named)])
