"""The label, subject and split of each file in a folder, from its path or a manifest."""

import csv
import re
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from skelexp.errors import ConfigError, DataError
from skelexp.formats.files import TITLE_LINES, read_lines, side_named
from skelexp.formats.table.header import role_columns, splittings, tidy
from skelexp.formats.table.recordings import FACTS

Facts = dict[str, str]

_SUBJECT = re.compile(
    r"(?<![^\W_])(?:s|p|sub|subj|subject|person|participant|actor|user)[-_ ]?\d+(?![^\W_])", re.I
)
_FIELD = re.compile(r"(\{?label\}?|\{?subject\}?|\*)")


def compile_pattern(pattern: str) -> re.Pattern[str]:
    """``label/subject_*`` as an expression for the end of a path without its extension."""
    fields = {"label": "(?P<label>[^/]+?)", "subject": "(?P<subject>[^/]+?)", "*": "[^/]*"}
    parts = _FIELD.split(re.sub(r"\.[ct]sv$", "", pattern, flags=re.I))
    named = [part.strip("{}") for part in parts[1::2] if part != "*"]
    if not named or len(set(named)) < len(named) or re.search(r"[{}]", "".join(parts[::2])):
        raise ConfigError(
            f"dataset.pattern needs label, subject or both, as in label/subject_*, not {pattern!r}"
        )
    body = "".join(fields[part.strip("{}")] if n % 2 else re.escape(part) for n, part in enumerate(parts))
    return re.compile(f"(?:.*/)?{body}", re.I)


def from_path(name: str, pattern: re.Pattern[str] | None) -> Facts:
    """``name`` is the path below the data folder, without the extension."""
    *folders, stem = name.split("/")
    sides = [folder for folder in folders if side_named(folder) is not None]
    folders = [folder for folder in folders if folder not in sides]
    facts = {"split": sides[-1]} if sides else {}
    if pattern:
        if not (match := pattern.fullmatch("/".join([*folders, stem])) or pattern.fullmatch(name)):
            raise DataError("its path does not fit dataset.pattern")
        return facts | match.groupdict()
    if subject := next(filter(_SUBJECT.fullmatch, folders), None):
        folders.remove(subject)
    elif match := _SUBJECT.search(stem):
        subject = match[0]
        folders = folders or [stem[: match.start()].strip("_- ")]
    elif len(folders) >= 2:
        subject = folders.pop()
    return facts | {"subject": subject or "", "label": folders[-1] if folders else ""}


def read_manifest(path: Path, names: Sequence[str], problems: list[str]) -> dict[str, Facts]:
    """The facts of each of ``names`` that the manifest lists, by its path or, if that is enough, its stem."""
    lines = read_lines(path)
    headers = (
        (n, mark, cells) for n, line in enumerate(lines[:TITLE_LINES]) for mark, cells in splittings(line)
    )
    known: dict[str, list[str]] = {}
    for name in names:
        for key in {name.casefold(), PurePosixPath(name).name.casefold()}:
            known.setdefault(key, []).append(name)
    listed: dict[str, Facts] = {}
    try:
        top, mark, header = next((each for each in headers if "clip" in role_columns(each[2])), (0, "", []))
        if not mark:
            raise DataError("a manifest needs a header with the columns file, label and subject")
        columns = role_columns(header)
        rows = list(
            csv.reader((line + "\n" for line in lines[top + 1 :]), delimiter=mark, skipinitialspace=True)
        )
    except (DataError, csv.Error) as error:
        raise DataError(f"{path}: {error}") from None
    for line, cells in enumerate(rows, top + 2):
        facts = {role: tidy(cells[column]) for role, column in columns.items() if column < len(cells)}
        if not any(facts.values()):
            continue
        file = facts.get("clip", "")
        found = known.get(re.sub(r"^\./|\.[ct]sv$", "", file.replace("\\", "/").casefold()), [])
        if "".join(cells[len(header) :]).strip():
            problems.append(f"{path}, line {line}: more cells than the header has")
        elif "\N{REPLACEMENT CHARACTER}" in "".join(facts.values()):
            problems.append(f"{path}, line {line}: not UTF-8. Save the file as CSV UTF-8")
        elif len(found) != 1:
            problems.append(
                f"{path}, line {line}: {'several files are' if found else 'no file is'} named {file!r}"
            )
        elif found[0] in listed:
            problems.append(f"{path}, line {line}: {file} is listed twice")
        else:
            listed[found[0]] = {role: facts[role] for role in FACTS if role in facts}
    return listed
