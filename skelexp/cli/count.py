"""``skelexp count``"""

import argparse
from pathlib import Path

from skelexp.cli.arguments import add_format_option, between, subcommand
from skelexp.cli.messages import Messages
from skelexp.display.counts import count_line
from skelexp.display.labels import Row, print_rows
from skelexp.errors import DataError
from skelexp.experiment.counting import counted_rows
from skelexp.experiment.finding import find_recordings
from skelexp.progress import announce

_EXAMPLES = """examples:
  skelexp count squats.mp4
  skelexp count session.csv --fps 30 --format csv"""


def main(argv: list[str]) -> int:
    arguments, messages = _parse(argv), Messages()
    people: list[tuple[Row, list[Row]]] = []
    for path in find_recordings(map(Path, arguments.files), messages.say)[0]:
        try:
            people += counted_rows(path, arguments.fps, messages.say)
        except DataError as error:
            messages.complain(error)
    print_rows((row for _, rows in people for row in rows), arguments.format)
    report = print if arguments.format == "table" else announce
    for who, rows in people:
        report(count_line(who, rows))
    return messages.status


def _parse(argv: list[str]) -> argparse.Namespace:
    parser = subcommand("count", "Find each repetition of a movement, with its count and tempo.", _EXAMPLES)
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="a recording or video, or a folder of them")
    add("--fps", type=between(0.01, 10_000.0), metavar="RATE", help="frames a second of files with no times")
    add_format_option(parser)
    return parser.parse_intermixed_args(argv)
