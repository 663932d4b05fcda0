"""``skelexp report``"""

import argparse
from pathlib import Path

from skelexp.cli.report_plan import COURSES, Plan
from skelexp.cli.report_runs import Gatherer
from skelexp.display import summary, terminal
from skelexp.errors import ConfigError
from skelexp.evaluation.workbench import Workbench
from skelexp.experiment.session import Session
from skelexp.report.words import DASH, GAMMA

_PLAIN = {ord(GAMMA): "gamma", ord(DASH): "-"}
_EXAMPLES = """\
examples:
  skelexp report                                      RAD, HJPD and HOD into ./report
  skelexp report --course 473 --author "First Last"   RAD and cust, with your name on the archives
  skelexp report --course 473 cust.center=spine 'cust.ring=[head,left_elbow,left_knee,right_knee,right_elbow]'
  skelexp report dataset=utkinect protocol=loso --representations hod,fusion
  skelexp report --bins 5,10,20 hod.bins=4,8,12 svm=linear --out linear

Write your abstract, introduction and discussion in FOLDER/text.txt, and run the command again."""


def _arguments(argv: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="skelexp report",
        description="Write a paper, an HTML page and the course's archives. Only missing runs are made.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("overrides", nargs="*", metavar="KEY=VALUE", help="as for a run; NAME.KEY sets one representation's")
    add("--course", choices=list(COURSES), help="473 is rad and cust; 573, the default, is rad, hjpd and hod")
    add("--representations", metavar="NAME,...", help="in place of the course's")
    add("--bins", metavar="N,...", help="those to try (default: half to three times a representation's own)")
    add("--author", default="", metavar='"FIRST LAST"', help="default: the one in FOLDER/text.txt")
    add("--out", default="report", metavar="FOLDER", help="default: ./report")
    add("--config-dir", "-cd", metavar="FOLDER", help="your own configs and modules")
    add("--multirun", "-m", action="store_true", help=argparse.SUPPRESS)  # typed out of habit, and harmless
    arguments = parser.parse_intermixed_args(argv)
    for word in arguments.overrides:
        if "=" not in word and not word.startswith("~"):
            raise ConfigError(
                f"cannot read '{word}'. Settings are key=value, lists have commas and no blanks, and a name"
                ' needs quotes: dataset=course --bins 5,10 --author "First Last"'
            )
    return arguments


def _open_data(plan: Plan, session: Session) -> Workbench:
    """Checks every series against the data. A default that the layout cannot give is left out, and said."""
    refusals = []
    for series in list(plan.series):
        try:
            session.open(series.first)
        except ConfigError as error:
            plan.series.remove(series)
            refusals.append(("Left out", str(error)))
            if not (plan.by_default and plan.series):
                raise
    task = session.open(plan.series[0].first)
    print(task.reading(), flush=True)
    if refusals:
        print(summary.lines(refusals), flush=True)
    return task.bench


def main(argv: list[str]) -> int:
    arguments = _arguments(argv)
    flags = {"representation": arguments.representations, "representation.bins": arguments.bins}
    overrides = [*arguments.overrides, *(f"{key}={value}" for key, value in flags.items() if value)]
    plan = Plan(overrides, arguments.config_dir, arguments.course)

    # Matplotlib takes half a second to import, which --help and a mistyped setting need not wait for.
    from skelexp.report import tables
    from skelexp.report.author import TEXT_FILE, create_text, read_text
    from skelexp.report.build import FIXED_NAMES, write_report
    from skelexp.report.findings import Findings
    from skelexp.report.folder import require_room

    folder, author = Path(arguments.out).expanduser(), " ".join(arguments.author.split())
    require_room(folder, FIXED_NAMES)
    read_text(folder, author)  # a fault in it shows before the work
    session = Session()
    bench = _open_data(plan, session)
    folder.mkdir(parents=True, exist_ok=True)
    create_text(folder, author)
    gatherer = Gatherer(session, bench)
    entries = [gatherer.entry(series) for series in plan.series]
    own_files = plan.own_files()
    findings = Findings(
        dataset=bench.dataset,
        protocol=plan.series[0].first.protocol.on(bench.dataset),
        entries=entries,
        course=arguments.course,
        command=plan.command(bench.dataset, own_files),
        own_files=own_files,
    )
    print(summary.lines([("Runs", f"{gatherer.made} made, {gatherer.reused} reused")]))
    for table in (tables.choices(findings), tables.scores(findings)):
        header, *rows = ([cell.translate(_PLAIN) for cell in row] for row in (table.header, *table.rows))
        print(f"\n{table.title}\n{terminal.table(rows, header)}", flush=True)
    text = read_text(folder, author)
    written = write_report(findings, text, folder)
    facts = [("Report", f"{folder}: {', '.join(written.files)}"), *(("Note", note) for note in written.notes)]
    if lacking := [
        name for name in COURSES.get(arguments.course, ()) if name not in {e.name for e in entries}
    ]:
        facts.append(("Note", f"Course {arguments.course} also asks for {', '.join(lacking)}."))
    if text.unwritten:
        facts.append(
            ("To write", f"{', '.join(text.unwritten)}, in {folder / TEXT_FILE}; then run this again")
        )
    print(f"\n{summary.lines(facts)}")
    return 0
