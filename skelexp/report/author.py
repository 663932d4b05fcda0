"""The author's own words: a plain text file that is made once and then only read."""

import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from skelexp.errors import ConfigError
from skelexp.report.document import Paragraph, Placeholder, Section

TEXT_FILE = "text.txt"
_MARK = "[TO WRITE:"
_NO_AUTHOR = f"{_MARK} your first and last name]"
_TITLE = "Skeleton-Based Human Activity Recognition"
_FRESH = f"""\
This file is yours: skelexp report reads it and never changes it. Run the command again after editing.
Write plain text, with an empty line between paragraphs. LaTeX and HTML are shown as you type them.
A line that starts with # is a heading. Headings of your own become sections: after the introduction
if they stand above Discussion, and after the results if below. These first lines are not printed.

# Title
{_TITLE}

# Author
{{author}}

# Abstract
{_MARK} the abstract, in {TEXT_FILE}: the task, the methods compared and your main result.]

# Introduction
{_MARK} the introduction, in {TEXT_FILE}: why the problem matters and what you set out to learn.]

# Discussion
{_MARK} the discussion, in {TEXT_FILE}: what the results show, which activities are confused and why, \
and the limits of this study.]
"""


@dataclass(frozen=True)
class AuthorText:
    title: str
    author: str | Placeholder
    abstract: list[Paragraph]
    opening: list[Section]
    closing: list[Section]
    unwritten: list[str]
    """The headings that still have a placeholder."""


def create_text(folder: Path, author: str) -> None:
    with suppress(FileExistsError), (folder / TEXT_FILE).open("x", encoding="utf-8") as file:
        file.write(_FRESH.format(author=author or _NO_AUTHOR))


def read_text(folder: Path, author: str) -> AuthorText:
    """An ``author`` from the command line comes before the file's. Without a file, all is still to write."""
    path = folder / TEXT_FILE
    try:
        text = path.read_text("utf-8-sig") if path.exists() else _FRESH.format(author=_NO_AUTHOR)
    except UnicodeDecodeError as error:
        raise ConfigError(f"{path}: byte {error.start} is not UTF-8 text; save the file as UTF-8") from None
    pieces = re.split(r"^[ \t]*#+[ \t]*([^\W\d].*?)[ \t:#]*$", text, flags=re.MULTILINE)
    if len(pieces) == 1:
        raise ConfigError(f"{path} has no heading such as '# Abstract'; add them, or move the file away")
    headings: dict[str, str] = {}
    parts: dict[str, list[str]] = {}
    for heading, body in zip(pieces[1::2], pieces[2::2], strict=True):
        headings.setdefault(heading.lower(), heading)
        lines = [" ".join(each.split()) for each in re.split(r"\n\s*\n", body) if each.strip()]
        parts.setdefault(heading.lower(), []).extend(lines)
    # People type their name under the placeholder as often as over it.
    named = re.sub(rf"{re.escape(_MARK)}.*?\]", "", " ".join(parts.pop("author", []))).strip()
    author = author or named
    unwritten = [key for key, lines in parts.items() if any(_MARK in line for line in lines)]
    title, abstract = " ".join(parts.pop("title", [])), _paragraphs(parts.pop("abstract", []))
    sections = [Section(headings[key], _paragraphs(lines)) for key, lines in parts.items()]
    late = [n for n, key in enumerate(parts) if key.startswith(("discussion", "conclusion"))]
    cut = late[0] if late else len(sections)
    opening, closing = ([each for each in some if each.blocks] for some in (sections[:cut], sections[cut:]))
    return AuthorText(
        title or _TITLE,
        author or Placeholder(_NO_AUTHOR),
        abstract,
        opening,
        closing,
        unwritten if author else ["author", *unwritten],
    )


def _paragraphs(lines: list[str]) -> list[Paragraph]:
    return [Paragraph(Placeholder(line) if line.startswith(_MARK) else line) for line in lines]
