import re

import numpy as np
import pytest
from PIL import Image

from skelexp.cli.show import main
from skelexp.errors import ConfigError, DataError
from skelexp.experiment.showing import figures
from skelexp.skeleton import Clip, Layout
from skelexp.skeleton.builtin import layout_in_order


@pytest.fixture
def recording(demo, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    joints = demo.clips[0].joints[:10]
    np.savetxt("clip.txt", [[t + 1, j + 1, *joints[t, j]] for t, j in np.ndindex(10, 20)])
    return "clip.txt"


def test_a_strip_and_an_animation(recording):
    assert main([recording]) == main([recording, "-o", "clip.gif"]) == 0
    with Image.open("clip.png") as strip, Image.open("clip.gif") as animation:
        assert strip.width > 4 * strip.height and animation.n_frames == 10
        assert (np.asarray(strip)[30:-25] < 128).any(axis=(0, 2)).reshape(8, -1).any(axis=1).all()


def test_a_folder_is_drawn_and_a_file_with_its_settings(demo, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for label, clip in zip(("wave", "sit"), demo.clips, strict=False):
        (tmp_path / "mine" / label).mkdir(parents=True)
        np.save(f"mine/{label}/1.npy", clip.joints[:10])
    assert main(["mine", "--most", "1"]) == 0
    assert "mine.png: 1 of 2 clips" in capsys.readouterr().out
    with pytest.raises((ConfigError, DataError), match="tail"):
        main(["mine/wave/1.npy", "dataset.joints=[head,tail]"])


def test_another_file_is_replaced_only_by_force(recording, tmp_path):
    (tmp_path / "clip.png").write_text("mine")
    with pytest.raises(ConfigError, match="exists already"):
        main([recording])
    assert (tmp_path / "clip.png").read_text() == "mine"
    assert main([recording, "--force"]) == main([recording]) == 0


def test_clear_refusals(recording, tmp_path):
    with pytest.raises(ConfigError, match="Did you mean clip"):
        main([recording, "--clip", "clap"])
    (tmp_path / "lost.csv").write_text("a_x,a_y,b_x,b_y\n0,0,0,0\n")
    with pytest.raises(DataError, match=r"lost\.csv: no usable frame"):
        main(["lost.csv"])


@pytest.mark.parametrize(
    "axes", [np.eye(3), np.eye(3)[[0, 2, 1]] * 1000, -np.eye(3)[[1, 0, 2]], -np.eye(3)[:, :2]]
)
def test_the_head_starts_on_top_whichever_axis_is_up(demo, axes):
    lying_down = next(clip for clip in demo.clips if clip.label == 12)
    (figure,) = figures([("", Clip(name="", joints=lying_down.joints @ axes))], demo.layout)
    assert figure.points[0, :, 1].argmin() == 3


def test_the_mistakes_of_a_run(project):
    project.run("check", "dataset=demo", "dataset.subjects=4", "--export", "demo.csv")
    out = project.run("dataset=csv", "dataset.path=demo.csv")
    right, total = map(int, re.search(r"\((\d+) of (\d+);", out).groups())
    project.run("show", project.runs()[0].info.run_id[:8], "--most", 100, "-o", "wrong.png")
    with Image.open(project.folder / "wrong.png") as picture:
        assert picture.height == 248 * (total - right)
    table = project.folder / "demo.csv"
    table.write_text(table.read_text().replace("walk", "stroll"))
    assert "has changed since" in project.fail("show", "best")


@pytest.mark.parametrize("axes", [np.eye(3), np.diag([1, -1, 1]), np.eye(3)[[0, 2, 1]], np.eye(3)[[2, 1, 0]]])
def test_a_push_up_is_drawn_on_its_hands_and_feet(axes):
    """Synthetic: y is up and the body lies along z."""
    side = {
        "shoulder": (0.55, 0),
        "elbow": (0.3, 0),
        "wrist": (0.02, 0),
        "hip": (0.35, 0.5),
        "ankle": (0.1, 1.3),
    }
    pose = {
        f"{name}_{part}": (x, *at)
        for part, at in side.items()
        for name, x in (("left", 0.2), ("right", -0.2))
    }
    joints = (np.array([[*pose.values()]] * 3) + np.array([3, -1, 2])) @ axes
    (figure,) = figures([("", Clip(name="", joints=joints))], layout_in_order([*pose]))
    shoulder, _, wrist, _, ankle = figure.points[0, ::2, 1]
    assert shoulder < ankle < wrist


def test_joints_with_no_bones_are_linked_to_their_neighbours():
    chain = np.cumsum(np.ones((4, 5, 2)), axis=1)[:, [2, 0, 4, 1, 3]] * 10
    (figure,) = figures([("", Clip(name="", joints=chain))], Layout(joints=list("caebd")))
    assert sorted("".join(sorted(bone)) for bone in figure.layout.bones) == ["ab", "bc", "cd", "de"]
