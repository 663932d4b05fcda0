"""Files that users have saved must keep their answers. format1/make.py made these, from synthetic data."""

import json
from pathlib import Path

import numpy as np
import pytest

from skelexp import Recognizer

KEPT = Path(__file__).parent / "format1"
EXPECTED = json.loads((KEPT / "expected.json").read_text())


@pytest.mark.parametrize("name", EXPECTED)
def test_a_kept_model_gives_the_answers_that_it_gave(name):
    with np.load(KEPT / "clips.npz") as archive:
        clips = list(archive.values())
    recognizer = Recognizer.load(KEPT / f"{name}.npz")
    assert recognizer.predict(clips).tolist() == EXPECTED[name]["labels"]
    assert recognizer.predict_proba(clips).max(axis=1) == pytest.approx(
        EXPECTED[name]["confidence"], abs=1e-3
    )


def test_a_kept_model_without_confidence_gets_one_and_keeps_its_labels(tmp_path):
    with np.load(KEPT / "clips.npz") as clips, np.load(KEPT / "hod.npz") as model:
        clips, arrays = list(clips.values()), dict(model)
    header = json.dumps(json.loads(arrays["header"].tobytes()) | {"sharpness": 0.0}).encode()
    np.savez(tmp_path / "one_clip.npz", **arrays | {"header": np.frombuffer(header, np.uint8)})
    recognizer = Recognizer.load(tmp_path / "one_clip.npz")
    assert recognizer.predict(clips).tolist() == EXPECTED["hod"]["labels"]
    assert recognizer.predict_proba(clips).max(axis=1).mean() > 0.6
