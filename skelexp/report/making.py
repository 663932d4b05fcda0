"""A whole report, from its plan to its folder."""

from collections.abc import Callable
from pathlib import Path

from skelexp.display import summary
from skelexp.report import tables
from skelexp.report.author import TEXT_FILE, create_text, read_text
from skelexp.report.build import FIXED_NAMES, write_report
from skelexp.report.folder import require_room
from skelexp.report.plan import Plan
from skelexp.report.runs import ReportRuns


def make_report(plan: Plan, folder: Path, author: str, say: Callable[[str], None]) -> None:
    """``say`` hears what was read, found and written, each as soon as it is known."""
    require_room(folder, FIXED_NAMES)
    read_text(folder, author)  # a fault in it shows before the work
    runs = ReportRuns(plan)
    say(runs.task.reading())
    if runs.left_out:
        say(summary.lines(("Left out", reason) for reason in runs.left_out))
    folder.mkdir(parents=True, exist_ok=True)
    create_text(folder, author)
    findings = runs.findings()
    say(summary.lines([("Runs", f"{runs.made} made, {runs.reused} reused")]))
    for table in (tables.choices(findings), tables.scores(findings)):
        say(f"\n{tables.for_terminal(table)}")
    text = read_text(folder, author)
    written = write_report(findings, text, folder)
    facts = [("Report", f"{folder}: {', '.join(written.files)}"), *(("Note", note) for note in written.notes)]
    if text.unwritten:
        facts.append(
            ("To write", f"{', '.join(text.unwritten)}, in {folder / TEXT_FILE}; then run this again")
        )
    say(f"\n{summary.lines(facts)}")
