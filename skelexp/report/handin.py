"""The course's archives: results, code and the command that repeats them, but no recordings."""

import gzip
import io
import re
import shlex
import tarfile
import unicodedata
from collections.abc import Mapping
from pathlib import Path

from skelexp.report.document import Placeholder
from skelexp.report.findings import Findings
from skelexp.report.rendering import render
from skelexp.report.sources import source_files

SCRIPT = "repeat.sh"


def archive_name(deliverable: int, author: str | Placeholder) -> str:
    """Without an author, the course's own pattern stands."""
    known = unicodedata.normalize("NFC", author) if isinstance(author, str) else ""
    words = re.findall(r"[^\W_]+(?:-[^\W_]+)*", re.sub("['\u2019]", "", known.lower()))
    name = "_".join(words[:1] + words[1:][-1:])[:50] or "first_last"
    return f"D{deliverable}_{name}"


def write_archive(
    folder: Path, name: str, findings: Findings, files: Mapping[str, Path | bytes], date: int
) -> str:
    """Returns the file's name. The same content gives the same bytes."""
    compared = [place for place in files if place.endswith(".predict")]
    script = render("repeat.sh.j2", shlex.quote, findings=findings, compared=compared)
    code = {f"code/{place}": file for place, file in source_files().items()}
    members = {**files, **code, **findings.own_files, SCRIPT: script.encode()}
    path = folder / f"{name}.tar.gz"
    # Feature files are large, and the higher levels are much slower for little gain.
    with (
        gzip.GzipFile(path, "wb", 1, mtime=date) as packed,
        tarfile.open(fileobj=packed, mode="w") as archive,
    ):
        for place, file in sorted(members.items()):
            info = tarfile.TarInfo(f"{name}/{place}")
            info.mtime, info.mode = date, 0o755 if place == SCRIPT else 0o644
            info.size = file.stat().st_size if isinstance(file, Path) else len(file)
            with file.open("rb") if isinstance(file, Path) else io.BytesIO(file) as content:
                archive.addfile(info, content)
    return path.name
