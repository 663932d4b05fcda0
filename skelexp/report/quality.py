"""The section on the quality of attempts, for runs of ``task=quality``."""

from skelexp.display.quality_scores import TITLES
from skelexp.experiment.files import titled
from skelexp.report.document import Reference, Section, Table, Text
from skelexp.report.findings import Findings

_METHOD = (
    "The task is to judge each attempt. Each activity has its own kernel ridge regression of the quality and"
    " of each phrase of advice, on the representation and on how far each joint moves. Where validation"
    " favours it, a line through one joint angle's departure from the good attempts joins or replaces that"
    " regression. With good attempts alone, quality falls with the distance to the five nearest. Each test"
    " attempt is judged as its true activity. "
)


def quality_scores(findings: Findings) -> list[Table]:
    if not findings.dataset.coached:
        return []
    entries, dataset = findings.entries, findings.dataset
    results = [entry.run.result["quality"] for entry in entries]
    titles = [entry.title for entry in entries]
    rows = [
        [f"Mean {title}", *(f"{entry.run.metrics[f'test_{name}']:.3f}" for entry in entries)]
        for name, title in TITLES.items()
        if f"test_{name}" in entries[0].run.metrics
    ]
    rows += [
        [f"{activity}, {TITLES[name]}", *(f"{each['activities'][activity][name]:.3f}" for each in results)]
        for activity, scores in results[0]["activities"].items()
        for name in ("auc", "rank_correlation")
        if name in scores and len(results[0]["activities"]) > 1
    ]
    tables = [Table("quality", titled("Quality of the test attempts", dataset), ["Score", *titles], rows)]
    if rows := [
        [name, *(f"{each['phrases'][name]:.3f}" for each in results)] for name in results[0]["phrases"]
    ]:
        tables.append(
            Table("advice", titled("F1 of each phrase of advice", dataset), ["Advice", *titles], rows)
        )
    return tables


def quality(findings: Findings) -> list[Section]:
    if not (tables := quality_scores(findings)):
        return []
    closing = " gives the scores. The results that follow are for recognising the activities."
    return [Section("Quality", [Text(_METHOD, Reference("quality"), closing), *tables])]
