"""The section on the quality of attempts, for runs of ``task=quality``."""

import numpy as np

from skelexp.display.quality_scores import TITLES
from skelexp.experiment.files import titled
from skelexp.experiment.verdicts import held_out_verdicts
from skelexp.report import figures
from skelexp.report.document import Figure, Reference, Section, Table, Text
from skelexp.report.findings import Entry, Findings
from skelexp.report.tables import interval_cell
from skelexp.report.words import points

_METHOD = (
    "The task is to judge each attempt. Each activity has its own kernel ridge regression of the quality and"
    " of each phrase of advice, on the representation and on how far each joint moves. Where validation"
    " favours it, a line through one joint angle's departure from the good attempts joins or replaces that"
    " regression. With good attempts alone, quality falls with the distance to the five nearest. Each test"
    " attempt is judged as its true activity. "
)
_NOTE = (
    "Validation and Test are the area under the curve, or the concordance for scores, averaged with the F1 of"
    " any advice. With good attempts alone they are the share that pass. The rest is of the test attempts."
)


def quality_scores(findings: Findings) -> list[Table]:
    if not findings.dataset.coached:
        return []
    entries, dataset = findings.entries, findings.dataset
    results = [entry.run.result["quality"] for entry in entries]
    titles = [entry.title for entry in entries]
    rows = [
        ["Validation, %", *(points(entry.run.metrics["cv_quality"]) for entry in entries)],
        ["Test, %", *(points(entry.run.metrics["test_quality"]) for entry in entries)],
        ["95% interval", *(interval_cell(entry, "quality") for entry in entries)],
    ]
    several = len(results[0]["activities"]) > 1
    rows += [
        [
            f"Mean {title}" if several else title[0].upper() + title[1:],
            *(f"{entry.run.metrics[f'test_{name}']:.3f}" for entry in entries),
        ]
        for name, title in TITLES.items()
        if f"test_{name}" in entries[0].run.metrics
    ]
    rows += [
        [f"{activity}, {TITLES[name]}", *(f"{each['activities'][activity][name]:.3f}" for each in results)]
        for activity, scores in results[0]["activities"].items()
        for name in ("auc", "rank_correlation")
        if name in scores and several
    ]
    tables = [
        Table("quality", titled("Quality of the test attempts", dataset), ["Score", *titles], rows, _NOTE)
    ]
    if rows := [
        [name, *(f"{each['phrases'][name]:.3f}" for each in results)] for name in results[0]["phrases"]
    ]:
        tables.append(
            Table("advice", titled("F1 of each phrase of advice", dataset), ["Advice", *titles], rows)
        )
    return tables


def quality(findings: Findings) -> list[Section]:
    """Call it within ``fonts.styled``."""
    if not (tables := quality_scores(findings)):
        return []
    figure = _figure(findings, max(findings.entries, key=lambda entry: entry.run.validation))
    pointers = Text(
        Reference("quality"), " gives the scores, and ", Reference(figure.label), " each verdict."
    )
    closing = " The results that follow are for recognising the activities." if findings.classifies else ""
    return [Section("Quality", [Text(_METHOD, pointers, closing), *tables, figure])]


def _figure(findings: Findings, entry: Entry) -> Figure:
    verdicts = held_out_verdicts(entry.run)
    true, given = np.array([each.true for each in verdicts]), np.array([each.given for each in verdicts])
    axes = figures.canvas(titled("Test attempts", findings.dataset), (190, 80), (52, 30))
    if np.isin(true, (0, 1)).all():
        true = true + np.random.default_rng(0).uniform(-0.25, 0.25, len(true))  # so that dots hide no others
        axes.set_yticks([0, 1], ["incorrect", "correct"])
        axes.set_ylim(-0.5, 1.5)
        axes.axvline(0.5, color=figures.ORANGE, ls=":", lw=0.8)
        reading = "Those to the right of the dotted line are judged correct."
    else:
        axes.set_ylabel("true score")
        reading = "True scores are scaled from 0 to 1."
    axes.plot(given, true, "o", color=figures.BLUE, ms=2.5, alpha=0.6, mew=0)
    axes.set(xlabel="quality that the model gave", xlim=(-0.03, 1.03))
    caption = f"Verdicts of {entry.title}: each dot is a test attempt. {reading}"
    return Figure("quality_picture", "quality_picture", figures.picture_of(axes), caption)
