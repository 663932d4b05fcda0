"""The whole report folder. docs/report.md describes each file."""

import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from skelexp.progress import track
from skelexp.report import methods, setting, tables
from skelexp.report.author import AuthorText
from skelexp.report.document import Code, Document, Figure, Paragraph, Section
from skelexp.report.findings import SHEETS, Findings, needed_files
from skelexp.report.folder import publish
from skelexp.report.fonts import covering, styled
from skelexp.report.handin import SCRIPT, archive_name, write_archive
from skelexp.report.latex import PAPER, write_paper
from skelexp.report.page import PAGE, write_page
from skelexp.report.pdf import PDF, compile_paper
from skelexp.report.plan import COURSES
from skelexp.report.readme import README, readme
from skelexp.report.results import results

_RUNS = "runs.csv"
FIXED_NAMES = (README, PAPER, PAGE, _RUNS)
_SYNTHETIC = "Synthetic data: these scores say nothing of real recordings."


@dataclass(frozen=True)
class Written:
    files: list[str]
    """Those to open or hand in."""
    notes: list[str]


def write_report(findings: Findings, text: AuthorText, folder: Path) -> Written:
    # Staged beside its destination: a failure leaves the old report whole, and moving in is a rename.
    with tempfile.TemporaryDirectory(prefix=".staging-", dir=folder) as staging:
        written = _stage(findings, text, Path(staging))
        return replace(written, notes=written.notes + publish(Path(staging), folder))


def _stage(findings: Findings, text: AuthorText, folder: Path) -> Written:
    entries = findings.entries
    date = max(run.run.info.start_time for entry in entries for run in entry.runs) // 1000
    names = "".join([*findings.dataset.class_names.values(), *(entry.title for entry in entries)])
    features = [setting.data(findings), *methods.representations(findings)]
    protocol, repeating = setting.protocol(findings), setting.repeating(findings)
    (folder / "figures").mkdir()
    with styled(names):
        body = [*features, methods.classifier(findings), protocol, *results(findings)]
        paper = Document(
            title=text.title,
            author=text.author,
            warning=_SYNTHETIC if findings.dataset.synthetic else "",
            abstract=text.abstract,
            sections=[*text.opening, *body, *text.closing, Section("Repeating the results", repeating)],
        )
        for figure in track(list(paper.blocks(Figure)), "drawing"):
            figure.picture.save(folder / "figures" / figure.stem)
    notes = []
    if lacking := covering(names + write_paper(paper, folder))[1]:
        notes.append(
            f"No installed font has {' '.join(sorted(lacking)[:10])}; figures and the PDF show boxes."
        )
    write_page(paper, folder)
    if failure := compile_paper(folder, date):
        notes.append(f"No PDF: {failure} {PAGE} has the same content.")
    names_given = {entry.name for entry in entries}
    if missing := [name for name in COURSES.get(findings.course or "", ()) if name not in names_given]:
        notes.append(f"Course {findings.course} also asks for {', '.join(missing)}.")

    _copy_results(findings, folder)
    (folder / _RUNS).write_bytes(tables.runs_csv(findings))
    usage = Section("Repeating the results", [*repeating, _script_usage(findings)])

    def notice(deliverable: str, sections: Sequence[Section]) -> bytes:
        course = f"CSCI {findings.course}, " if findings.course else ""
        title = f"{text.title} ({course}{deliverable})"
        return readme(replace(paper, title=title, abstract=(), sections=[*sections, usage]))

    (folder / README).write_bytes(notice("deliverables 1 and 2", [_files(True), *body]))
    first = [_files(False), *features, replace(protocol, blocks=[*protocol.blocks, tables.choices(findings)])]
    archives = []
    for number, sections, patterns in (
        (1, first, ["results/*/*_d1", "results/*/*_d1.t", _RUNS]),
        (2, [_files(True), *body], ["results/*/*", "figures/*.png", _RUNS]),
    ):
        found = [path for pattern in patterns for path in folder.glob(pattern)]
        files: dict[str, Path | bytes] = {path.relative_to(folder).as_posix(): path for path in found}
        files[README] = notice(f"deliverable {number}", sections)
        archives.append(write_archive(folder, archive_name(number, text.author), findings, files, date))
    return Written([PAPER if failure else PDF, PAGE, README, *archives], notes)


def _copy_results(findings: Findings, folder: Path) -> None:
    for entry in findings.entries:
        home = folder / "results" / entry.stem
        home.mkdir(parents=True)
        for name in needed_files(entry.representation):
            marked = findings.dataset.synthetic and name in SHEETS
            shutil.copyfile(entry.run.path(name), home / (f"synthetic_{name}" if marked else name))


def _files(with_svm: bool) -> Section:
    d1 = Paragraph(
        Code("results/"),
        " has a folder for each representation. In it, ",
        Code("NAME_d1"),
        " and ",
        Code("NAME_d1.t"),
        " hold the features of the training and test clips, one clip a line in file-name order.",
    )
    d2 = Paragraph(
        Code("NAME_d2"),
        " and ",
        Code("NAME_d2.t"),
        " hold the same with labels, in LIBSVM's format. The ",
        Code(".scale"),
        " files are what the SVM sees after scaling, and ",
        Code("NAME_d2.t.predict"),
        " has the predicted label of each test clip.",
    )
    return Section("Files", [d1, d2] if with_svm else [d1])


def _script_usage(findings: Findings) -> Paragraph:
    return Paragraph(
        "In an unpacked archive, ",
        Code(f"sh {SCRIPT}" if findings.dataset.synthetic else f"sh {SCRIPT} RECORDINGS"),
        " installs ",
        Code("code/"),
        " in a new virtual environment and runs that command. It needs Python and a C++ compiler.",
        "" if findings.dataset.synthetic else " The recordings are not in the archive.",
    )
