"""``skelexp export``"""

import shlex
from pathlib import Path
from urllib.parse import quote

from skelexp.cli.arguments import subcommand
from skelexp.cli.output import write_output
from skelexp.errors import TrackingError
from skelexp.store.record import KIND
from skelexp.store.runs import StoredRun, find_run, finished_runs

_EXAMPLES = """examples:
  skelexp export                       the newest study
  skelexp export 3fa9c1d2 -o hod.db"""


def main(argv: list[str]) -> int:
    parser = subcommand("export", "Write a study's trials as a file that optuna-dashboard opens.", _EXAMPLES)
    parser.add_argument("run", nargs="?", metavar="RUN", help="a study's id; default: the newest study")
    parser.add_argument("-o", "--output", "--out", type=Path, metavar="FILE", help="default: study_RUN.db")
    parser.add_argument("--force", action="store_true", help="replace the output file")
    arguments = parser.parse_args(argv)
    run = find_run(arguments.run) if arguments.run else _newest_study()
    output = arguments.output or Path(f"study_{run.id[:8]}.db")

    from skelexp.experiment.exporting import optuna_bytes  # Optuna is slow to import

    write_output(output, optuna_bytes(run), force=arguments.force)
    print(f"Wrote study {run.id[:8]} ({run.name}) to {output}. With optuna-dashboard installed, browse it:")
    print(shlex.join(["optuna-dashboard", f"sqlite:///{quote(str(output))}"]))
    return 0


def _newest_study() -> StoredRun:
    for run in finished_runs():
        if run.tags.get(KIND) == "study":
            return run
    raise TrackingError("no finished study yet; make one with search=optuna")
