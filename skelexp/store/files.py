"""Writing artifact files so that identical ones are formatted once and stored once, as hard links."""

import atexit
import hashlib
import shutil
import tempfile
from collections.abc import Hashable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from skelexp.store.record import LazyFile


def scratch_folder() -> Path:
    """A new folder that lasts until the program ends."""
    folder = tempfile.mkdtemp(prefix="skelexp-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)


class FileWriter:
    def __init__(self) -> None:
        self._digests: dict[Hashable, bytes] = {}
        self._paths: dict[bytes, Path] = {}

    def adopt(self, folders: Iterable[Path]) -> None:
        """Let new files link to those of an earlier process."""
        paths = (path for folder in folders for path in folder.glob("*") if path.is_file())
        for path in {path.stat().st_ino: path for path in paths}.values():
            with path.open("rb") as file:
                self._paths[hashlib.file_digest(file, "sha256").digest()] = path

    def write(self, folder: Path, files: Mapping[str, bytes | LazyFile]) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        for name, file in files.items():
            path = folder / name
            path.unlink(missing_ok=True)  # writing through a link would change other runs
            if not isinstance(file, LazyFile):
                self._write(path, [file])
            elif not self._link(path, self._digests.get(file.key)):
                self._digests[file.key] = self._write(path, file.make())

    def _write(self, path: Path, pieces: Iterable[bytes]) -> bytes:
        checksum = hashlib.sha256()
        with path.open("wb", buffering=2**18) as file:
            for piece in pieces:
                checksum.update(piece)
                file.write(piece)
        digest, link = checksum.digest(), path.with_name(".link")
        if self._link(link, digest):
            link.replace(path)
        else:
            self._paths[digest] = path
        return digest

    def _link(self, path: Path, digest: bytes | None) -> bool:
        if digest is not None and digest in self._paths:
            with suppress(OSError):  # the twin is gone, or this file system has no hard links
                path.hardlink_to(self._paths[digest])
                return True
        return False
