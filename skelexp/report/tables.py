"""The report's tables, and the list of the runs behind them."""

import itertools
import math
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from skelexp.display import terminal
from skelexp.display.sheets import csv_bytes
from skelexp.evaluation.interval import interval_in_words
from skelexp.evaluation.significance import holm, paired_p_value
from skelexp.experiment.files import titled
from skelexp.report.document import Piece, Table
from skelexp.report.findings import BINS, Entry, Findings
from skelexp.report.words import DASH, exact, points, power_of_two, symbol

_MOST_COLUMNS = 5  # of representations, side by side in one column of the paper
_BASELINE = "baseline_accuracy/"
_BASELINE_TITLES = {"knn": "Nearest neighbours", "perceptron": "Perceptron", "adaboost": "AdaBoost"}


def _table(
    findings: Findings,
    label: str,
    title: str,
    header: Sequence[str],
    rows: Sequence[Sequence[Piece]],
    note: str,
) -> Table:
    return Table(label, titled(title, findings.dataset), header, rows, note)


def for_terminal(table: Table) -> str:
    header, *rows = ([str(cell).replace(DASH, "-") for cell in row] for row in (table.header, *table.rows))
    return f"{table.title}\n{terminal.table(rows, header)}"


def choices(findings: Findings, heading: Callable[[str], str] = symbol) -> Table:
    """``heading`` names the column of one of the classifier's settings."""
    rows = [
        [
            entry.title,
            str(entry.settings.get(BINS, DASH)),
            *(
                power_of_two(entry.chosen[name]) if name in entry.chosen else DASH
                for name in findings.axis_names
            ),
            points(entry.run.metrics["cv_accuracy"]),
        ]
        for entry in findings.entries
    ]
    note = "Validation accuracy is in percent."
    if findings.nested:
        note += " It is the mean over the rounds; the settings are the final model's."
    header = ["Method", "Bins", *map(heading, findings.axis_names), "Validation"]
    return _table(findings, "settings", "Settings and validation accuracy", header, rows, note)


def _can_test_gaps(findings: Findings) -> bool:
    """Whether there are enough test subjects for any outcome at all to reach the 5% level."""
    return math.comb(len(findings.entries), 2) * 2 ** (1 - len(_subject_counts(findings.entries[0]))) < 0.05


def interval_cell(entry: Entry, score: str) -> str:
    return DASH.join(points(entry.run.metrics[f"test_{score}_{end}"]) for end in ("low", "high"))


def scores(findings: Findings) -> Table:
    rows = [
        [
            entry.title,
            f"{np.trace(entry.run.result['confusion'])}/{metrics['n_test']:.0f}",
            points(metrics["test_accuracy"]),
            interval_cell(entry, "accuracy"),
            points(metrics["test_macro_f1"]),
        ]
        for entry in findings.entries
        for metrics in [entry.run.metrics]
    ]
    header = ["Method", "Correct", "Accuracy", "Interval", "F1"]
    note = f"In percent. {interval_in_words(findings.dataset.has_subjects)} F1 is the macro mean."
    if not _can_test_gaps(findings):
        note += " There are too few test subjects for a paired test of the gaps between methods."
    return _table(findings, "scores", "Test results", header, rows, note)


def _side_by_side(
    findings: Findings,
    label: str,
    title: str,
    header: Sequence[str],
    leads: Sequence[Sequence[str]],
    column: Callable[[Entry], Sequence[str]],
) -> list[Table]:
    tables, count = [], len(findings.entries)
    parts = np.array_split(np.arange(count), math.ceil(count / _MOST_COLUMNS))
    for number, part in enumerate(parts, 1):
        entries = [findings.entries[index] for index in part]
        heading = f"{title}, part {number}" if len(parts) > 1 else title
        rows = [[*lead, *cells] for lead, *cells in zip(leads, *map(column, entries), strict=True)]
        columns = [*header, *(entry.title for entry in entries)]
        tables.append(
            _table(
                findings, label if number == 1 else f"{label}_{number}", heading, columns, rows, "In percent."
            )
        )
    return tables


def _shares(counts: Sequence[Sequence[int]]) -> list[str]:
    return [points(correct / total) if total else DASH for correct, total in counts]


def by_activity(findings: Findings) -> list[Table]:
    def counts(entry: Entry) -> list[tuple[int, int]]:
        return [(row[index], sum(row)) for index, row in enumerate(entry.run.result["confusion"])]

    classes = zip(findings.dataset.class_names.items(), counts(findings.entries[0]), strict=True)
    leads = [[f"{label}. {name}", str(total)] for (label, name), (_, total) in classes]
    title = "Test accuracy by activity"
    return _side_by_side(
        findings, "activities", title, ["Activity", "Clips"], leads, lambda entry: _shares(counts(entry))
    )


def _subject_counts(entry: Entry) -> list[list[int]]:
    return list(entry.run.result["subjects"].values())


def by_subject(findings: Findings) -> list[Table]:
    subjects: Mapping[str, Sequence[int]] = findings.entries[0].run.result["subjects"]
    if len(subjects) < 2:
        return []
    leads = [[name, str(total)] for name, (_, total) in subjects.items()]
    title = "Test accuracy by subject"
    return _side_by_side(
        findings, "subjects", title, ["Subject", "Clips"], leads, lambda e: _shares(_subject_counts(e))
    )


def baselines(findings: Findings) -> list[Table]:
    keys = sorted(key for key in findings.entries[0].run.metrics if key.startswith(_BASELINE))
    if not keys:
        return []
    ours = dict.fromkeys(entry.recipe.svm.title for entry in findings.entries)
    return _side_by_side(
        findings,
        "classifiers",
        "Test accuracy by classifier",
        ["Classifier"],
        [[" or ".join(ours)], *([_BASELINE_TITLES[key.removeprefix(_BASELINE)]] for key in keys)],
        lambda entry: [points(entry.run.metrics[key]) for key in ("test_accuracy", *keys)],
    )


def gaps(findings: Findings) -> list[Table]:
    pairs, subjects = list(itertools.combinations(findings.entries, 2)), _subject_counts(findings.entries[0])
    if not (pairs and _can_test_gaps(findings)):
        return []
    correct = {entry.name: [right for right, _ in _subject_counts(entry)] for entry in findings.entries}
    p_values = holm([paired_p_value(correct[first.name], correct[second.name]) for first, second in pairs])
    rows = [
        [
            f"{second.title} against {first.title}",
            f"{100 * gap:+.1f}".replace("-", "\N{MINUS SIGN}"),
            f"{p:.3f}" if p >= 0.001 else "<0.001",
        ]
        for (first, second), p in zip(pairs, p_values, strict=True)
        for gap in [second.run.metrics["test_accuracy"] - first.run.metrics["test_accuracy"]]
    ]
    note = f"Gaps are in points. p is from an exact two-sided sign-flip test over the {len(subjects)} test"
    note += f" subjects, with Holm's correction for {len(pairs)} pairs." if len(pairs) > 1 else " subjects."
    return [_table(findings, "gaps", "Gaps in test accuracy", ["Pair", "Gap", "p"], rows, note)]


def curves(findings: Findings) -> list[Table]:
    def chosen(entry: Entry, bins: int) -> str:
        times = entry.round_bins.count(bins)
        if not times:
            return ""
        return str(times) if findings.nested else "yes"

    rows = [
        [
            entry.title,
            str(bins),
            points(run.metrics["cv_accuracy"]),
            points(run.metrics["test_accuracy"]),
            chosen(entry, bins),
        ]
        for entry in findings.entries
        for bins, run in entry.curve.items()
    ]
    header = ["Method", "Bins", "Validation", "Test", "Chosen"]
    note = "Validation and test accuracy in percent."
    if findings.nested:
        note += " Chosen: in how many rounds, each by its own validation accuracy."
    return [_table(findings, "bins", "Accuracy by number of bins", header, rows, note)] if rows else []


def runs_csv(findings: Findings) -> bytes:
    """Every run behind the report, with whole ids and unrounded scores."""
    params = [BINS, *(f"svm.{name}" for name in findings.axis_names)]
    metrics = ["cv_accuracy", "test_accuracy", "test_macro_f1", "n_train", "n_test", "n_features"]
    if findings.dataset.coached:
        metrics += ["cv_quality", "test_quality"]
    if findings.dataset.annotated:
        metrics += ["cv_segment_f1", "test_segment_f1", "test_frame_accuracy", "test_false_labels"]
    rows = [
        [
            findings.dataset.title,
            findings.protocol.title,
            entry.name,
            "result" if run.id == entry.run.id else "curve",
        ]
        + [run.params.get(key, "") for key in params]
        + [exact(run.metrics[key]) for key in metrics]
        + [run.id]
        for entry in findings.entries
        for run in entry.runs
    ]
    header = [
        "dataset",
        "protocol",
        "representation",
        "role",
        "bins",
        *findings.axis_names,
        *metrics,
        "run_id",
    ]
    return csv_bytes([header, *rows])
