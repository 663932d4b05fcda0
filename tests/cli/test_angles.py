import csv

import numpy as np


def test_numbered_joints_get_their_angles_from_a_named_layout(project):
    np.save(project.folder / "hand.npy", np.random.default_rng(0).random((9, 21, 3)))
    rows = csv.DictReader(
        project.run("angles", "hand.npy", "--layout", "hand_21", "--format", "csv").splitlines()
    )
    assert "index_pip" in [row["joint"] for row in rows]


def test_joints_of_no_known_shape_are_refused_with_the_flag_that_names_them(project):
    np.save(project.folder / "cloud.npy", np.random.default_rng(0).random((9, 18, 2)))
    done = project.attempt("angles", "cloud.npy")
    assert done.returncode == 1
    assert "--layout names another" in done.stderr and "cloud.npy" in done.stderr
