"""The option that names the layout of numbered joints."""

import argparse

from skelexp.errors import ConfigError
from skelexp.skeleton import Layout
from skelexp.skeleton.builtin import builtin_layout


def add_layout_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--layout", type=_layout, metavar="NAME", help="the built-in layout of files' numbered joints"
    )


def _layout(name: str) -> Layout:
    try:
        return builtin_layout(name)
    except ConfigError as error:
        raise argparse.ArgumentTypeError(str(error)) from None
