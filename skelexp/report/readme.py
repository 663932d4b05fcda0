"""The README of the report's folder and of each archive, as Markdown that also reads well as plain text."""

import re
import shlex
from collections.abc import Sequence
from dataclasses import replace

from tabulate import tabulate

from skelexp.display.terminal import printable
from skelexp.report.document import Block, Code, Document, Items, Section, Table, Text
from skelexp.report.findings import Entry, Findings
from skelexp.report.rendering import Raw, render
from skelexp.report.setting import versions
from skelexp.report.sources import source_of
from skelexp.report.words import listed, points
from skelexp.representations.histogram import pyramid_counts
from skelexp.skeleton import Cleaning
from skelexp.wording import score_title

README = "README.md"


def _escaped(text: str) -> str:
    # An underscore inside a word means nothing, and hip_center should stay legible.
    return re.sub(r"[\\`*\[\]<>&|$~#]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", printable(text))


def _grid(table: Table) -> Raw:
    header, *rows = ([_escaped(str(cell)) for cell in row] for row in (table.header, *table.rows))
    align = ["left", *["right"] * (len(header) - 1)]
    return Raw(tabulate(rows, header, "pipe", disable_numparse=True, colalign=align))


def as_markdown(document: Document) -> bytes:
    text = render("readme.md.j2", _escaped, document=document, grid=_grid, printable=printable)
    return re.sub(r"\n{3,}", "\n\n", text).encode()


def readme(
    paper: Document, findings: Findings, deliverables: Sequence[int], body: Sequence[Section]
) -> bytes:
    """How to run the code and where things are, and then ``body``, from the paper."""
    course = f"CSCI {findings.course}, " if findings.course else ""
    which = (
        f"deliverables {listed(deliverables)}" if len(deliverables) > 1 else f"deliverable {deliverables[0]}"
    )
    with_classifier = 2 in deliverables
    sections = [_how_to_run(findings), _code(findings), _files(findings, with_classifier), *body]
    if with_classifier:
        sections += _grid_py(findings)
    sections.append(_repeating(findings))
    return as_markdown(
        replace(paper, title=f"{paper.title} ({course}{which})", abstract=(), sections=sections)
    )


def _how_to_run(findings: Findings) -> Section:
    data = "" if findings.dataset.synthetic else " --data RECORDINGS"
    commands = [f"sh run.sh --representation {shlex.quote(entry.name)}{data}" for entry in findings.entries]
    blocks: list[Block] = [
        Text("In the unpacked archive, one command runs each representation:"),
        Code("\n".join(commands)),
    ]
    if data:
        what = (
            "folder that holds Train and Test"
            if findings.dataset.name == "course"
            else "data set's folder or file"
        )
        blocks.append(
            Text("In place of ", Code("RECORDINGS"), f", name the {what}. It is not in the archive.")
        )
    expected = listed(f"{points(entry.run.test)}% for {entry.title}" for entry in findings.entries)
    score = findings.entries[0].run.score
    printed = "accuracy and the confusion matrix" if score == "accuracy" else score_title(score)
    blocks += [
        Text(
            "The command computes the features, trains the classifier, and prints the test"
            f" {printed}. Expect {expected}. It writes its files to ",
            Code("output/"),
            " and checks that they equal the submitted ones in ",
            Code("results/"),
            ".",
        ),
        Text(
            "It needs Python 3.11, 3.12 or 3.13 and a C++ compiler. The first call installs the libraries"
            " into ",
            Code(".venv"),
            ", which takes a few minutes. Where Python is older, as on Ubuntu 18.04, it stops at once and"
            " says how to get 3.11 without root.",
        ),
    ]
    return Section("How to run it", blocks)


def _code(findings: Findings) -> Section:
    parts = {
        entry.title: source_of(type(entry.representation), findings.own_files) for entry in findings.entries
    }
    parts["The histograms and their temporal pyramid"] = source_of(pyramid_counts)
    parts["Cleaning the clips"] = source_of(Cleaning)
    parts["The program, with the submitted settings"] = "main.py"
    lead = Text(
        Code("code/"),
        " holds all of skelexp, the framework that this work uses. These are the files to read:",
    )
    return Section(
        "Where the code is",
        [lead, Items([[Text(f"{what}: ", Code(place))] for what, place in parts.items()])],
    )


def _files(findings: Findings, with_classifier: bool) -> Section:
    items = [
        Text(
            Code("results/NAME/NAME_d1"),
            " and ",
            Code("NAME_d1.t"),
            " hold the features of the training and test clips, one clip a line in file-name order.",
        )
    ]
    if with_classifier:
        items += [
            Text(
                Code("NAME_d2"), " and ", Code("NAME_d2.t"), " hold the same with labels, in LIBSVM's format."
            ),
            Text("The ", Code(".scale"), " files are what the classifier sees after scaling."),
            Text(Code("NAME_d2.t.predict"), " has the predicted label of each test clip."),
        ]
    if any(entry.is_compact for entry in findings.entries):
        items.append(
            Text(
                "Large files are rounded and end in ",
                Code(".gz"),
                ". Those that repeat another are left out.",
            )
        )
    items.append(Text(Code("runs.csv"), " lists every run behind the results, with its id in MLflow."))
    return Section("Files", [Items([[item] for item in items])])


def _grid_command(entry: Entry) -> str:
    ranges = [
        f"-log2{name[0].lower()} {','.join(f'{n:g}' for n in entry.exponents(name))}" for name in entry.axes
    ]
    scaled = f"results/{entry.stem}/{entry.representation.name}_d2.scale"
    graph = f"-png {entry.stem}_grid_py.png"
    return f"svm-grid -svmtrain $(command -v svm-train) {' '.join(ranges)} {graph} {shlex.quote(scaled)}"


def _grid_py(findings: Findings) -> list[Section]:
    entries = [entry for entry in findings.entries if entry.suits_grid_py]
    if not entries:
        return []
    blocks: list[Block] = [
        Text(
            "The grid figures above show what LIBSVM's grid.py shows, from the same solver: validation"
            " accuracy over the same grid. Only the folds differ. Ours are those of the protocol above, while"
            " grid.py shuffles the clips into five folds, whoever performed them. Its accuracies and its best"
            " point may therefore differ. These commands draw its own graphs:"
        ),
        Code("\n".join(map(_grid_command, entries))),
        Text(
            Code("svm-grid"),
            " is grid.py as Ubuntu names it (",
            Code("sudo apt install libsvm-tools gnuplot"),
            "). In a copy of LIBSVM that you built, give the same arguments to ",
            Code("tools/grid.py"),
            ", but for the first two.",
        ),
    ]
    return [Section("The graphs from grid.py", blocks)]


def _repeating(findings: Findings) -> Section:
    script = "sh repeat.sh" if findings.dataset.synthetic else "sh repeat.sh RECORDINGS"
    blocks: list[Block] = [
        Text(
            "This makes every run again, for each number of bins, and writes the whole report to ",
            Code("repeated/"),
            ":",
        ),
        Code(script),
        Text(
            "It calls ",
            Code(shlex.join(findings.command)),
            f". {versions(findings)} The data's fingerprint is {findings.dataset.fingerprint}.",
        ),
    ]
    return Section("Repeating the whole report", blocks)
