"""Real installs that take seconds, because nearly all libraries are there already."""

import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest


def seed_environment(folder, without=()):
    """A virtual environment that sees this one's libraries, but for skelexp and those named."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    (links := folder / "borrowed").mkdir()
    for path in Path(sysconfig.get_path("purelib")).iterdir():
        if not any(name in path.name for name in ("skelexp", *without)):
            (links / path.name).symlink_to(path)
    (next(folder.glob("lib/*/site-packages")) / "borrowed.pth").write_text(str(links))


def skip_without_index(done):
    if done.returncode and "(from versions: none)" in done.stderr:
        pytest.skip("pip reaches no package index")
