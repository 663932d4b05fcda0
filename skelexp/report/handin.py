"""The course's archives: results, code and the command that repeats them, but no recordings."""

import gzip
import io
import re
import shlex
import tarfile
import unicodedata
from collections.abc import Mapping
from pathlib import Path

from skelexp.evaluation.experiment import EVERYONE
from skelexp.report.document import Placeholder
from skelexp.report.findings import BINS, Entry, Findings
from skelexp.report.rendering import render
from skelexp.report.sources import source_files

_PROGRAMS = ("run.sh", "repeat.sh")
_TITLES = {"dr", "prof", "mr", "ms", "mrs", "jr", "sr", "ii", "iii"}


def _name_words(text: str) -> list[str]:
    words = re.findall(r"[^\W_]+(?:-[^\W_]+)*", re.sub("['\u2019]", "", text.lower()))
    return [word for word in words if word not in _TITLES]


def archive_name(deliverable: int, author: str | Placeholder) -> str:
    """After the first author, without what follows the name. With none, the course's own pattern stands."""
    line = unicodedata.normalize("NFC", author) if isinstance(author, str) else ""
    person = re.split(r"\S*@|[(<\[|]| (?:and|&|[-\u2013\u2014]) ", line)[0]
    words, *after_commas = map(_name_words, person.split(","))
    if len(words) == 1 and after_commas and len(after_commas[0]) <= 2:  # "Lovelace, Ada"
        words = after_commas[0] + words
    name = "_".join(words[:1] + words[1:][-1:])[:50] or "first_last"
    return f"D{deliverable}_{name}"


def _submitted(entry: Entry) -> dict[str, object]:
    by_round = {each["split"]: each["settings"].get(BINS) for each in entry.run.result["rounds"]}
    by_round[EVERYONE] = entry.settings.get(BINS)
    differ = entry.curve and len(set(by_round.values())) > 1
    return {
        "settings": list(entry.overrides),
        "folder": entry.stem,
        "bins_by_round": by_round if differ else {},
    }


def _programs(findings: Findings, compared: list[str]) -> dict[str, bytes]:
    shell = {"findings": findings, "command": shlex.join(findings.command), "compared": compared}
    texts = {name: render(f"{name}.j2", shlex.quote, **shell) for name in (*_PROGRAMS, "python.sh")}
    submitted = {entry.name: _submitted(entry) for entry in findings.entries}
    texts["main.py"] = render(
        "main.py.j2", str, literal=repr, submitted=submitted, needs_data=not findings.dataset.synthetic
    )
    return {name: text.encode() for name, text in texts.items()}


def write_archive(
    folder: Path, name: str, findings: Findings, files: Mapping[str, Path | bytes], date: int
) -> str:
    """Returns the file's name. The same content gives the same bytes."""
    programs = _programs(findings, compared=sorted(place for place in files if place.endswith(".predict")))
    code = {f"code/{place}": file for place, file in source_files().items()}
    members = {**files, **code, **findings.own_files, **programs}
    path = folder / f"{name}.tar.gz"
    # Feature files are large, and the higher levels are much slower for little gain.
    with (
        gzip.GzipFile(path, "wb", 1, mtime=date) as packed,
        tarfile.open(fileobj=packed, mode="w") as archive,
    ):
        for place, file in sorted(members.items()):
            info = tarfile.TarInfo(f"{name}/{place}")
            info.mtime, info.mode = date, 0o755 if place in _PROGRAMS else 0o644
            info.size = file.stat().st_size if isinstance(file, Path) else len(file)
            with file.open("rb") if isinstance(file, Path) else io.BytesIO(file) as content:
                archive.addfile(info, content)
    return path.name
