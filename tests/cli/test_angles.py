import csv

import numpy as np


def test_numbered_joints_get_their_angles_from_a_named_layout(project):
    np.save(project.folder / "hand.npy", np.random.default_rng(0).random((9, 21, 3)))
    rows = csv.DictReader(
        project.run("angles", "hand.npy", "--layout", "hand_21", "--format", "csv").splitlines()
    )
    assert "index_pip" in [row["joint"] for row in rows]
