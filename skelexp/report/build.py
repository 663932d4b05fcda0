"""The whole report folder. docs/report.md describes each file."""

import shutil
from dataclasses import dataclass, replace
from pathlib import Path

from skelexp.progress import track
from skelexp.report import methods, setting, tables
from skelexp.report.author import AuthorText
from skelexp.report.document import Document, Figure, Reference
from skelexp.report.findings import Findings, result_files
from skelexp.report.folder import publish, staging_folder
from skelexp.report.fonts import covering, styled
from skelexp.report.handin import archive_name, write_archive
from skelexp.report.latex import PAPER, write_paper
from skelexp.report.page import PAGE, write_page
from skelexp.report.pdf import PDF, compile_paper
from skelexp.report.quality import quality
from skelexp.report.readme import README, readme
from skelexp.report.results import results
from skelexp.report.timelines import timelines

_RUNS = "runs.csv"
FIXED_NAMES = (README, PAPER, PAGE, _RUNS)
_SYNTHETIC = "Synthetic data: these scores say nothing of real recordings."


@dataclass(frozen=True)
class Written:
    files: list[str]
    """Those to open or hand in."""
    notes: list[str]


def write_report(findings: Findings, text: AuthorText, folder: Path) -> Written:
    with staging_folder(folder) as staging:
        written = _stage(findings, text, staging)
        return replace(written, notes=written.notes + publish(staging, folder))


def _stage(findings: Findings, text: AuthorText, folder: Path) -> Written:
    dataset, entries = findings.dataset, findings.entries
    date = max(run.run.started for entry in entries for run in entry.runs) // 1000
    names = "".join(
        [*dataset.class_names.values(), *dataset.layout.names, *(entry.title for entry in entries)]
    )
    protocol = setting.protocol(findings)
    (folder / "figures").mkdir()
    with styled(names):
        features = [setting.data(findings), *methods.representations(findings)]
        of_task = [*quality(findings), *timelines(findings)]
        if findings.classifies:
            body = [*features, methods.classifier(findings), protocol, *of_task, *results(findings)]
        else:
            body = [*features, protocol, *of_task]
        paper = Document(
            title=text.title,
            author=text.author,
            affiliation=text.affiliation,
            warning=_SYNTHETIC if dataset.synthetic else "",
            abstract=text.abstract,
            sections=[*text.opening, *body, *text.closing, setting.reproducibility(findings)],
        )
        for figure in track(paper.every(Figure), "drawing"):
            figure.picture.save(folder / "figures" / figure.stem)
    notes = [*text.notes, *_loose_references(paper, text)]
    if lacking := covering(names + write_paper(paper, folder))[1]:
        notes.append(
            f"No installed font has {' '.join(sorted(lacking)[:10])}; figures and the PDF show boxes."
        )
    write_page(paper, folder)
    if failure := compile_paper(folder, date):
        notes.append(f"No PDF: {failure} {PAGE} has the same content.")

    _copy_results(findings, folder)
    (folder / _RUNS).write_bytes(tables.runs_csv(findings))
    (folder / README).write_bytes(readme(paper, findings, [1, 2], body))
    if findings.classifies:
        protocol = replace(protocol, blocks=[*protocol.blocks, tables.choices(findings)])
    archives = []
    for number, sections, patterns in (
        (1, [*features, protocol], ["results/*/*_d1*"]),
        (2, body, ["results/*/*"]),
    ):
        shown = [
            f"figures/{each.stem}.png"
            for each in replace(paper, abstract=(), sections=sections).every(Figure)
        ]
        found = [path for pattern in (*patterns, *shown, _RUNS) for path in folder.glob(pattern)]
        files: dict[str, Path | bytes] = {path.relative_to(folder).as_posix(): path for path in found}
        files[README] = readme(paper, findings, [number], sections)
        archives.append(write_archive(folder, archive_name(number, text.author), findings, files, date))
    return Written([PAPER if failure else PDF, PAGE, README, *archives], notes)


def _loose_references(paper: Document, text: AuthorText) -> list[str]:
    loose = [f"#{each.label}" for each in paper.every(Reference) if each.label not in paper.labelled]
    if not loose:
        return []
    return [f"{text.path} refers to {', '.join(loose)}, but the paper has only {', '.join(paper.labelled)}."]


def _copy_results(findings: Findings, folder: Path) -> None:
    for entry in findings.entries:
        home = folder / "results" / entry.stem
        home.mkdir(parents=True)
        for name, place in result_files(
            entry.representation, entry.run.result, findings.dataset.synthetic
        ).items():
            shutil.copyfile(entry.run.path(name), home / place)
