"""Writing a file that the user named."""

from pathlib import Path

from skelexp.errors import ConfigError


def write_output(path: Path, content: bytes, force: bool) -> None:
    if path.exists() and not force and path.read_bytes() != content:
        raise ConfigError(f"{path} exists already. Name another file, or replace it with --force")
    path.write_bytes(content)
