"""A whole report, from its plan to its folder."""

from collections.abc import Callable
from pathlib import Path

from skelexp.display import summary
from skelexp.report import tables
from skelexp.report.author import create_text, read_text
from skelexp.report.build import FIXED_NAMES, write_report
from skelexp.report.findings import Findings
from skelexp.report.folder import require_room
from skelexp.report.plan import COURSES, Plan
from skelexp.report.quality import quality_scores
from skelexp.report.results import grid_edge, shortfall
from skelexp.report.runs import ReportRuns
from skelexp.report.timelines import timeline_scores


def _remarks(findings: Findings) -> list[str]:
    """What a student should know before handing in."""
    names = {entry.name for entry in findings.entries}
    remarks = [shortfall(findings, entry) for entry in findings.entries]
    remarks += map(grid_edge, findings.entries)
    if missing := [name for name in COURSES.get(findings.course or "", ()) if name not in names]:
        remarks.append(f"Course {findings.course} also asks for {', '.join(missing)}.")
    return [remark for remark in remarks if remark]


def make_report(plan: Plan, folder: Path, author: str, say: Callable[[str], None]) -> None:
    """``say`` hears what was read, found and written, each as soon as it is known."""
    require_room(folder, FIXED_NAMES)
    read_text(folder, author)  # a fault in it shows before the work
    runs = ReportRuns(plan)
    say(runs.task.reading())
    if runs.left_out:
        say(summary.lines(("Left out", reason) for reason in runs.left_out))
    folder.mkdir(parents=True, exist_ok=True)
    bins_vary = any(len(each.by_bins) > 1 for each in plan.series)
    create_text(folder, author, on_bins=bins_vary or bool(plan.course))
    findings = runs.findings()
    say(summary.lines([("Runs", f"{runs.made} made, {runs.reused} reused")]))
    shown = [tables.choices(findings, heading=str), tables.scores(findings)] if findings.classifies else []
    for table in (*shown, *timeline_scores(findings), *quality_scores(findings)):
        say(f"\n{tables.for_terminal(table)}")
    text = read_text(folder, author)
    written = write_report(findings, text, folder)
    facts = [("Report", f"{folder}: {', '.join(written.files)}")]
    facts += [("Note", note) for note in (*_remarks(findings), *written.notes)]
    if text.unwritten:
        facts.append(("To write", f"{', '.join(text.unwritten)}, in {text.path}; then run this again"))
    say(f"\n{summary.lines(facts)}")
