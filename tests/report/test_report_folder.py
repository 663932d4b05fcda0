"""A report replaces its own files, and no others."""

import hashlib
import json
import tempfile
from pathlib import Path

import pytest

from skelexp.errors import ConfigError
from skelexp.report.folder import publish, staging_folder


def put(folder, files):
    with tempfile.TemporaryDirectory(dir=folder) as staging:
        for name, text in files.items():
            Path(staging, name).parent.mkdir(parents=True, exist_ok=True)
            Path(staging, name).write_text(text)
        return publish(Path(staging), folder)


def contents(folder):
    return {p.relative_to(folder).as_posix(): p.read_text() for p in folder.rglob("[!.]*") if p.is_file()}


def test_stale_files_go_and_the_users_stay(tmp_path):
    put(tmp_path, {"a": "1", "old/deep/b": "1", "shared/c": "1", "edited": "1"})
    (tmp_path / "shared/mine").write_text("mine")
    (tmp_path / "edited").write_text("mine")
    assert put(tmp_path, {"a": "2"}) == []
    assert contents(tmp_path) == {"a": "2", "shared/mine": "mine", "edited": "mine"}
    assert not (tmp_path / "old").exists()


def test_each_edit_of_a_generated_file_is_set_aside(tmp_path):
    put(tmp_path, {"paper.tex": "ours"})
    for n in (1, 2):
        (tmp_path / "paper.tex").write_text(f"edit {n}")
        assert f"paper.edited-{n}.tex" in put(tmp_path, {"paper.tex": "ours"})[0]
    assert contents(tmp_path) == {
        "paper.tex": "ours",
        "paper.edited-1.tex": "edit 1",
        "paper.edited-2.tex": "edit 2",
    }


@pytest.mark.parametrize("name", ["figures", "figures/a.png"])
def test_a_file_in_the_way_stops_everything(tmp_path, name):
    put(tmp_path, {"a": "1"})
    (tmp_path / "figures").write_text("mine")
    with pytest.raises(ConfigError, match="figures was not written by"):
        put(tmp_path, {"a": "2", name: "2"})
    assert contents(tmp_path) == {"a": "1", "figures": "mine"}


def test_a_killed_calls_staging_folder_is_swept_but_not_a_running_ones(tmp_path):
    (killed := tmp_path / ".staging-killed").mkdir()
    (killed / "lock").touch()
    with staging_folder(tmp_path) as running, staging_folder(tmp_path):
        assert running.exists() and not killed.exists()
    assert not list(tmp_path.iterdir())


def test_a_manifest_cannot_reach_outside_its_folder(tmp_path):
    (folder := tmp_path / "report").mkdir()
    (tmp_path / "outside").write_text("mine")
    pairs = [["../outside", hashlib.sha256(b"mine").hexdigest()]]
    (folder / ".skelexp-report.json").write_text(json.dumps(pairs))
    put(folder, {"a": "1"})
    assert (tmp_path / "outside").exists()
