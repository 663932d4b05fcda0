"""The user's own recordings: one table, or a folder of them."""

import dataclasses
import re
from dataclasses import dataclass
from pathlib import Path

from skelexp.datasets.catalog import Reading
from skelexp.datasets.labelling import labelled_dataset
from skelexp.datasets.naming import Facts, compile_pattern, from_path, read_manifest
from skelexp.datasets.source import Source
from skelexp.errors import DataError
from skelexp.formats.files import find_files, refuse_too_many
from skelexp.formats.table.header import tidy
from skelexp.formats.table.recordings import TableClips
from skelexp.formats.table.text import read_table
from skelexp.progress import track
from skelexp.skeleton import Dataset, Layout, Recording
from skelexp.wording import some

_MANIFEST = re.compile(r"(manifest|labels|metadata)\.[ct]sv", re.IGNORECASE)


@dataclass(kw_only=True)
class UserFiles(Source):
    name = "csv"

    manifest: str | None = None
    """For a folder: a table of file, label, subject and split. By default its manifest.csv, if it has one."""
    pattern: str | None = None
    """For a folder: where the label and subject are in a file's path, as in ``label/subject_*``."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.pattern:
            compile_pattern(self.pattern)

    def load(self, layout: Layout | None = None) -> Dataset:
        root, reading = self.location, Reading()
        if not root.exists():
            raise DataError(f"{root}: no such file or folder. Say where your table is with dataset.path=")
        recordings = self._read_folder(reading) if root.is_dir() else _read_file(root, reading)
        refuse_too_many(len(recordings), root)
        name = tidy(root.resolve().name if root.is_dir() else root.stem)
        return labelled_dataset(f"csv-{name}", root, recordings, reading, layout)

    def _read_folder(self, reading: Reading) -> list[Recording]:
        root = self.location
        files = find_files(root, r".*\.[ct]sv")
        manifest = (
            Path(self.manifest)
            if self.manifest
            else next((p for p in files if _MANIFEST.fullmatch(p.name)), None)
        )
        files = [path for path in files if not manifest or path.resolve() != manifest.resolve()]
        if not files:
            raise self.missing("CSV files of clips")
        refuse_too_many(len(files), root)
        base = manifest.parent if manifest and not self.manifest else root
        names = {path: _name(path, base if path.is_relative_to(base) else root) for path in files}
        listed = read_manifest(manifest, list(names.values()), reading.problems) if manifest else None
        if listed is not None and (unlisted := [path for path in files if names[path] not in listed]):
            reading.notes.append(
                f"Passed over, as not in {manifest}: {some(names.pop(path) for path in unlisted)}."
            )
        pattern = compile_pattern(self.pattern) if self.pattern else None
        recordings, guessed = [], False
        for path, name in track(names.items(), "Reading"):
            try:
                found = _read_file(path, reading)
                try:
                    facts = listed[name] if listed else from_path(name, pattern)
                except DataError as error:
                    raise DataError(f"{path}: {error}") from None
            except DataError as error:
                reading.problems.append(str(error))
                continue
            if found and not (guessed or listed or pattern) and (note := _guess(name, facts, found[0])):
                reading.notes.append(note)
                guessed = True
            for recording in found:
                own = {**recording.facts, **facts} if listed or pattern else {**facts, **recording.facts}
                title = name if len(found) == 1 else f"{name}/{recording.name}"
                recordings.append(dataclasses.replace(recording, name=title, facts=own))
        if not recordings and not reading.problems:
            raise DataError(f"{manifest}: it lists no file")
        return recordings


def _name(path: Path, root: Path) -> str:
    return tidy(path.relative_to(root).with_suffix("").as_posix())


def _read_file(path: Path, reading: Reading) -> list[Recording]:
    table = read_table(path)
    reading.problems += table.problems
    return TableClips(table).recordings(reading.problems)


def _guess(name: str, facts: Facts, recording: Recording) -> str:
    read = [
        f"{role} {facts[role]!r}"
        for role in ("label", "subject")
        if facts[role] and role not in recording.facts
    ]
    return (
        f"From the paths: {name} has {' and '.join(read)}. dataset.pattern reads them another way."
        if read
        else ""
    )
