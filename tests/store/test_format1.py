"""A store that the first release made opens whole. It holds a run and a study on synthetic clips."""

import json
import tarfile
from pathlib import Path

import pytest
from project import files


@pytest.fixture
def old(project):
    with tarfile.open(Path(__file__).with_name("format1") / "store.tar.xz") as archive:
        archive.extractall(project.folder, filter="data")
    return project


def test_its_runs_are_compared_with_new_ones_and_keep_their_files(old):
    before = {run.info.run_id: run.data.to_dictionary() for run in old.runs()}
    old.run("dataset=demo", "dataset.subjects=3", "dataset.trials=1", "representation=hod")
    table = old.run("compare")
    assert table.count("test clips") == 1
    assert all(run.info.run_id[:8] in table for run in old.runs("run") + old.runs("study"))
    after = {run.info.run_id: run.data.to_dictionary() for run in old.runs()}
    assert len(before) == 5 and before.items() < after.items()
    assert all((files(run) / "confusion_matrix.png").is_file() for run in old.runs())


@pytest.mark.parametrize("kind", ["run", "study"])
def test_its_models_predict_the_same_and_its_mistakes_are_drawn(old, kind):
    run = old.runs(kind)[0].info.run_id[:8]
    expected = (old.folder / f"{run}.jsonl").read_text().splitlines()
    predicted = old.run("predict", run, "new.csv", "--format", "json").splitlines()
    assert len(predicted) == len(expected) == 12
    for then, now in zip(expected, predicted, strict=True):
        assert json.loads(then).items() <= json.loads(now).items()
    assert "Wrote mistakes_" in old.run("show", run)
