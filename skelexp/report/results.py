"""The results section: tables, figures, and sentences that state numbers and draw no conclusion."""

from collections.abc import Sequence

import numpy as np

from skelexp.evaluation.bins import good_enough
from skelexp.experiment.files import titled
from skelexp.report import figures, tables
from skelexp.report.document import Figure, Piece, Reference, Section, Table, Text
from skelexp.report.findings import BINS, Entry, Findings
from skelexp.report.plan import PASS_MARKS
from skelexp.report.words import exponent, listed, one_line, points, power_of_two, symbol


def _joined(pieces: Sequence[Piece], last: str = " and ") -> Text:
    *most, final = pieces
    return Text(*[part for piece in most for part in (", ", piece)][1:], last if most else "", final)


def _pointers(*groups: tuple[Sequence[Table | Figure], str]) -> Text:
    """One sentence that says what each table or figure shows."""
    clauses: list[Piece] = []
    for items, what in groups:
        if items:
            verb = "" if clauses else " shows"
            clauses.append(Text(_joined([Reference(item.label) for item in items]), f"{verb} {what}"))
    return Text(_joined(clauses, ", and "), ".")


def _figure(findings: Findings, entry: Entry, kind: str, picture: figures.Picture, caption: str) -> Figure:
    mark, label = "Synthetic data. " if findings.dataset.synthetic else "", f"{entry.stem}_{kind}"
    return Figure(label, label, picture, mark + caption)


def _heading(findings: Findings, entry: Entry, what: str) -> str:
    name = one_line(entry.title if len(entry.title) <= 14 else entry.title[:13] + "…")
    return f"{titled(name, findings.dataset)}: {what}"


def _bins_figures(findings: Findings, entry: Entry) -> list[Figure]:
    if not entry.curve:
        return []
    accuracies = {
        n: (run.metrics["cv_accuracy"], run.metrics["test_accuracy"]) for n, run in entry.curve.items()
    }
    least = None
    if findings.nested:
        rings = (
            "Rings mark the bins that the rounds chose, each by its own validation accuracy, and how often"
        )
    else:
        least = good_enough(
            max(validation for validation, _ in accuracies.values()), len(findings.splits[0].train)
        )
        rings = (
            "The dotted line lies one standard error under the best validation accuracy, and the ring marks"
            " the fewest bins that reach it"
        )
    heading = _heading(findings, entry, "accuracy by bins")
    picture = figures.bins_curve(heading, accuracies, entry.round_bins, least)
    return [
        _figure(
            findings,
            entry,
            "bins",
            picture,
            f"Accuracy of {entry.title} against the number of bins. {rings}.",
        )
    ]


def _grid_figures(findings: Findings, entry: Entry) -> list[Figure]:
    if not entry.searched:
        return []
    grid = np.array(entry.run.result["grid"]["accuracy"])
    tried = {symbol(name): np.array(values) for name, values in entry.searched.items()}
    best = {symbol(name): entry.chosen[name] for name in entry.searched}
    where = ", ".join(f"log₂ {name} = {exponent(value)}" for name, value in best.items())
    heading = _heading(findings, entry, f"best {where}, {points(grid.max())}%")
    whose = f"{entry.title}, for the final model" if findings.nested else entry.title
    marks = "Dots are the points tried, and the star" if len(tried) == 2 else "The ring"
    caption = f"Grid search of {whose}: validation accuracy over {listed(tried)}. {marks} is the choice."
    return [
        _figure(
            findings, entry, "grid", figures.grid_search(heading, tried, grid, list(best.values())), caption
        )
    ]


def _confusion_figure(findings: Findings, entry: Entry) -> Figure:
    counts = np.array(entry.run.result["confusion"])
    heading = _heading(findings, entry, f"{counts.trace():,} of {counts.sum():,} test clips correct")
    caption = (
        f"Confusion matrix of {entry.title} on the test clips, shaded by each cell's share of its row. The"
        " activities are numbered as in the table of accuracy by activity."
    )
    picture = figures.confusion_matrix(heading, counts, findings.dataset.class_names)
    return _figure(findings, entry, "confusion", picture, caption)


def _statement(findings: Findings, entry: Entry) -> Text:
    metrics = entry.run.metrics
    values: list[Piece] = [f"{entry.settings[BINS]} bins"] if entry.curve else []
    values += [Text(f"{symbol(name)} = ", power_of_two(value)) for name, value in entry.chosen.items()]
    accuracy = (
        f"{entry.title} reaches {points(metrics['cv_accuracy'])}% in validation and"
        f" {points(metrics['test_accuracy'])}% on the {metrics['n_test']:,.0f} test clips."
    )
    if findings.nested:
        return Text(f"{accuracy} The final model has ", _joined(values), ".")
    return Text("With ", _joined(values), f", {accuracy}")


def shortfall(findings: Findings, entry: Entry) -> str:
    """Empty, unless the course's pass mark applies and the result is not above it."""
    mark, accuracy = PASS_MARKS.get(entry.name), entry.run.metrics["test_accuracy"]
    if not (mark and findings.for_course) or round(accuracy, 9) > mark:
        return ""
    return (
        f"{entry.title} does not pass: its test accuracy of {points(accuracy)}% is"
        f" {'at' if round(accuracy, 9) == mark else 'under'} the course's pass mark of {mark:.0%}."
    )


def grid_edge(entry: Entry) -> str:
    """Empty, unless the best point has the least or the greatest value that was tried of some setting."""
    edges = []
    for name, values in entry.searched.items():
        if len(values) > 2 and entry.chosen[name] in (values[0], values[-1]):  # of two, each is an edge
            edges.append(f"the {'smallest' if entry.chosen[name] == values[0] else 'largest'} {symbol(name)}")
    if not edges:
        return ""
    return (
        f"The best point of {entry.title} lies on the grid's edge, at {listed(edges)} tried, so a wider grid"
        " might do better."
    )


def _grid_py(findings: Findings) -> str:
    if not any(entry.suits_grid_py for entry in findings.entries):
        return ""
    return (
        " The grid figures are the contours that LIBSVM's grid.py draws, but from the validation folds above,"
        " where grid.py would shuffle the clips into five."
    )


def results(findings: Findings) -> list[Section]:
    """Call it within ``fonts.styled``."""
    groups = [
        ([tables.choices(findings)], "the settings of each representation"),
        ([tables.scores(findings)], "the test scores"),
        (tables.gaps(findings), "the gaps between them"),
        (tables.by_activity(findings), "the accuracy by activity"),
        (tables.by_subject(findings), "the accuracy by subject"),
        (tables.baselines(findings), "other classifiers on the same features and folds"),
        (tables.curves(findings), "every number of bins that was tried"),
    ]
    shown = [table for some, _ in groups for table in some]
    sections = [Section("Results", [Text(_pointers(*groups), _grid_py(findings)), *shown])]
    for entry in findings.entries:
        drawn = [
            (_bins_figures(findings, entry), "the effect of the number of bins"),
            (_grid_figures(findings, entry), "the grid search"),
            ([_confusion_figure(findings, entry)], "the confusion matrix"),
        ]
        caveats = "".join(f" {each}" for each in (shortfall(findings, entry), grid_edge(entry)) if each)
        text = Text(_statement(findings, entry), caveats, " ", _pointers(*drawn))
        sections.append(Section(entry.title, [text, *(each for some, _ in drawn for each in some)], level=2))
    return sections
