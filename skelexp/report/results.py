"""The results section: tables, figures, and sentences that state numbers and draw no conclusion."""

import numpy as np

from skelexp.experiment.files import titled
from skelexp.report import figures, tables
from skelexp.report.document import Figure, Paragraph, Section, Table
from skelexp.report.findings import BINS, Entry, Findings, short_id
from skelexp.report.words import exact, exponent, listed, one_line, points, symbol


def _pointers(*groups: tuple[list[Table], str] | tuple[list[Figure], str]) -> list[str | Table | Figure]:
    """One sentence that says what each table or figure shows."""
    present = [(items, what) for items, what in groups if items]
    pieces: list[str | Table | Figure] = []
    for index, (items, what) in enumerate(present):
        pieces.append("" if not index else ", " if index < len(present) - 1 else ", and ")
        pieces += [part for item in items for part in (" and ", item)][1:]
        pieces.append(f" {what}" if index else f" shows {what}")
    return [*pieces, "."]


def _figure(findings: Findings, entry: Entry, kind: str, picture: figures.Picture, caption: str) -> Figure:
    mark = "Synthetic data. " if findings.dataset.synthetic else ""
    return Figure(f"{entry.stem}_{kind}", picture, mark + caption)


def _heading(findings: Findings, entry: Entry, what: str) -> str:
    name = one_line(entry.title if len(entry.title) <= 14 else entry.title[:13] + "…")
    return f"{titled(name, findings.dataset)}: {what}"


def _bins_figures(findings: Findings, entry: Entry) -> list[Figure]:
    if not entry.curve:
        return []
    accuracies = {
        n: (run.metrics["cv_accuracy"], run.metrics["test_accuracy"]) for n, run in entry.curve.items()
    }
    picture = figures.bins_curve(_heading(findings, entry, "accuracy by bins"), accuracies, entry.round_bins)
    rings = (
        "Rings mark the bins that the rounds chose, each by its own validation accuracy, and how often"
        if findings.nested
        else "The ring marks the choice, made by validation accuracy alone"
    )
    runs = ", ".join(map(short_id, entry.curve.values()))
    caption = f"Accuracy of {entry.title} against the number of bins. {rings}. Runs, from the left: {runs}."
    return [_figure(findings, entry, "bins", picture, caption)]


def _grid_figures(findings: Findings, entry: Entry) -> list[Figure]:
    if not entry.searched:
        return []
    grid = np.array(entry.run.result["grid"]["accuracy"])
    tried = {symbol(name): np.array(values) for name, values in entry.searched.items()}
    best = {symbol(name): entry.chosen[name] for name in entry.searched}
    where = ", ".join(f"log₂ {name} = {exponent(value)}" for name, value in best.items())
    heading = _heading(findings, entry, f"best {where}, {points(grid.max())}%")
    marks = "Dots are the points tried, and the star" if len(tried) == 2 else "The ring"
    caption = (
        f"Grid search of {entry.title}{', for the final model' if findings.nested else ''}: validation"
        f" accuracy over {listed(tried)}. {marks} is the choice. Run {short_id(entry.run)}."
    )
    picture = figures.grid_search(heading, tried, grid, list(best.values()))
    return [_figure(findings, entry, "grid", picture, caption)]


def _confusion_figure(findings: Findings, entry: Entry) -> Figure:
    counts = np.array(entry.run.result["confusion"])
    heading = _heading(findings, entry, f"{counts.trace():,} of {counts.sum():,} test clips correct")
    caption = (
        f"Confusion matrix of {entry.title} on the test clips, shaded by each cell's share of its row. The"
        f" activities are numbered as in the table of accuracy by activity. Run {short_id(entry.run)}."
    )
    picture = figures.confusion_matrix(heading, counts, findings.dataset.class_names)
    return _figure(findings, entry, "confusion", picture, caption)


def _statement(findings: Findings, entry: Entry) -> str:
    used, metrics = entry.settings, entry.run.metrics
    values = [f"{used[BINS]} bins"] if entry.curve else []
    values += [f"{symbol(name)} = {exact(value)}" for name, value in entry.chosen.items()]
    accuracy = (
        f"{entry.title} reaches {points(metrics['cv_accuracy'])}% in validation and"
        f" {points(metrics['test_accuracy'])}% on the {metrics['n_test']:,.0f} test clips"
        f" (run {short_id(entry.run)})."
    )
    if findings.nested:
        return f"{accuracy} The final model has {listed(values)}."
    return f"With {listed(values)}, {accuracy}"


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
    sections = [Section("Results", [Paragraph(*_pointers(*groups)), *shown])]
    for entry in findings.entries:
        drawn = [
            (_bins_figures(findings, entry), "the effect of the number of bins"),
            (_grid_figures(findings, entry), "the grid search"),
            ([_confusion_figure(findings, entry)], "the confusion matrix"),
        ]
        text = Paragraph(_statement(findings, entry), " ", *_pointers(*drawn))
        sections.append(Section(entry.title, [text, *(each for some, _ in drawn for each in some)], level=2))
    return sections
