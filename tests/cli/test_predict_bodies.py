"""predict on files whose people, joints or axes are not those of the model. All data is synthetic."""

import csv
import io
import json
import re
import shlex
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from bodies import in_layout
from project import Project

from skelexp import Recognizer
from skelexp.skeleton.builtin import builtin_layout

KINECT = builtin_layout("kinect_v1")


def wide(joints, names=KINECT.joints, **more):
    columns = [f"{name}_{axis}" for name in names for axis in "xyz"[: joints.shape[2]]]
    table = pd.DataFrame(joints.reshape(len(joints), -1), columns=columns)
    return table.assign(**{"frame": range(len(joints))} | more)


@pytest.fixture(scope="module")
def new(demo):
    """A new person's clip of each activity, by its name."""
    return {demo.class_names[clip.label]: clip for clip in demo.clips if clip.subject == "9"}


@pytest.fixture(scope="module")
def lab(tmp_path_factory, demo):
    lab = Project(tmp_path_factory.mktemp("lab"))
    clips = [clip for clip in demo.clips if clip.subject in "1234"]
    labels = [demo.class_names[clip.label] for clip in clips]

    def train(name, representation, change, layout=None):
        Recognizer(representation, layout).fit([change(clip) for clip in clips], labels).save(
            lab.folder / name
        )

    def write(name, table):
        (lab.folder / name).parent.mkdir(parents=True, exist_ok=True)
        table.to_csv(lab.folder / name, index=False)

    lab.train, lab.write = train, write
    lab.rows = lambda *words: [
        json.loads(row) for row in lab.run("predict", *words, "--format=json").splitlines()
    ]
    train("kinect", "hod", lambda clip: clip.joints)
    return lab


def answers(rows):
    return [(row["label"], row["confidence"]) for row in rows]


@pytest.mark.parametrize("name", ["kinect_v2", "azure_kinect_32", "mediapipe_33", "h36m_17"])
@pytest.mark.parametrize("numbered", [False, True])
def test_a_model_serves_other_layouts(lab, new, name, numbered):
    joints = in_layout(new["stand up"], name)
    names = [f"kp{number}" for number in range(joints.shape[1])] if numbered else builtin_layout(name).joints
    lab.write("other.csv", wide(joints, names))
    lab.write("own.csv", wide(new["stand up"].joints))
    other, own = answers(lab.rows("kinect", "other.csv", "own.csv"))
    assert other[0] == own[0] == "stand up"
    assert other == own or "kinect" not in name


def test_numbered_joints_are_told_by_their_shape_or_by_the_option(lab, new):
    lab.train("openni", "hod", lambda clip: in_layout(clip, "openni_15"))
    for name in ("openni_15", "nite_15", "jhmdb_15"):
        lab.write(f"{name}.csv", wide(in_layout(new["walk"], name), [f"kp{number}" for number in range(15)]))
    rows = lab.rows("openni", "openni_15.csv", "nite_15.csv") + lab.rows(
        "openni", "nite_15.csv", "--layout=nite_15"
    )
    assert len(set(answers(rows))) == 1
    assert "those of jhmdb_15" in lab.attempt("predict", "openni", "jhmdb_15.csv").stderr


def test_the_advice_on_shared_joints_and_2d_works(lab, new):
    upper = KINECT.joints[2:12]
    lab.write("upper.csv", wide(new["cheer up"].joints[:, 2:12, :2] * [300, -300] + 500, upper))
    lab.write("upper3d.csv", wide(new["cheer up"].joints[:, 2:12], upper))
    (in_2d,) = re.findall(r"dataset\.axes=2", lab.fail("predict", "kinect", "upper.csv"))
    (shared,) = shlex.split(lab.fail("predict", "kinect", "upper3d.csv").rpartition("with ")[2])
    lab.run("dataset=demo", "dataset.subjects=6", "representation=fusion", in_2d, shared)
    flat, deep = answers(lab.rows("best", "upper.csv", "upper3d.csv"))
    assert flat[0] == deep[0] == "cheer up" and flat[1] == pytest.approx(deep[1], abs=0.01)


def test_joints_that_the_features_do_not_read_may_be_lacking(lab, new):
    lab.train("v2", "rad", lambda clip: in_layout(clip, "kinect_v2"))
    lab.write("v1.csv", wide(new["cheer up"].joints))
    assert lab.rows("v2", "v1.csv")[0]["label"] == "cheer up"


@pytest.mark.parametrize("timeline", [[], ["--timeline"]])
def test_each_track_gets_its_own_rows(lab, new, timeline):
    people = [
        wide(new[name].joints + 3 * track, track=track) for track, name in enumerate(["walk", "sit down"])
    ]
    lab.write("two.csv", pd.concat(people))
    found = {(row["track"], row["label"]) for row in lab.rows("kinect", "two.csv", *timeline)}
    assert {("0", "walk"), ("1", "sit down")} <= found and ("0", "sit down") not in found


def test_a_model_of_pairs_takes_both_and_says_when_one_is_absent(lab, new):
    def with_a_bystander(clip):
        return np.concatenate([clip.joints, new["walk"].joints[[0] * len(clip.joints)] + 2], axis=1)

    lab.train("pair", "hod", with_a_bystander, KINECT.paired())
    both = np.split(with_a_bystander(new["stand up"]), 2, axis=1)
    lab.write("pair.csv", pd.concat(wide(joints, track=track) for track, joints in enumerate(both[::-1])))
    lab.write("one.csv", wide(both[0]))
    assert [row["label"] for row in lab.rows("pair", "pair.csv")] == ["stand up"]
    assert "one.csv shows one person" in lab.attempt("predict", "pair", "one.csv").stderr


def test_labelled_files_get_their_truth_and_an_accuracy(lab, new):
    lab.write("told/Sit_Down/a.csv", wide(new["sit down"].joints))
    lab.write("told/b.csv", wide(new["walk"].joints, label="Cheer up"))
    lab.write("told/c.csv", wide(new["walk"].joints, label="juggle"))
    lab.write("told/d.csv", wide(new["walk"].joints))
    lab.write("told/p3_walk_1.csv", wide(new["walk"].joints))
    lab.write("told/e.csv", wide(new["walk"].joints))
    (lab.folder / "told" / "manifest.csv").write_text("file,label\ne.csv,walk\n")
    done = lab.attempt("predict", "kinect", "told", "--format=csv")
    truths = {row["clip"]: row["truth"] for row in csv.DictReader(io.StringIO(done.stdout))}
    assert truths == {
        "a": "sit down",
        "b": "cheer up",
        "c": "juggle",
        "d": "",
        "e": "walk",
        "p3_walk_1": "walk",
    }
    assert "Accuracy 75.0% (3 of 4 labelled clips). Not counted: 1 clip" in done.stderr
    assert re.search(r"label +truth[^$]*Accuracy 75.0%", lab.run("predict", "kinect", "told"))


def test_a_turned_file_is_named(lab, new):
    lab.write("z_up.csv", wide(new["stand up"].joints[..., [0, 2, 1]]))
    done = lab.attempt("predict", "kinect", "z_up.csv")
    assert (
        "stand up" in done.stdout and "z_up.csv has other axes" in done.stderr and "(x, z, y)" in done.stderr
    )


def test_landscape_and_portrait_get_one_answer(lab, new):
    def filmed(clip, size):
        return (in_layout(clip, "coco_17")[..., :2] * [200, -200] + np.divide(size, 2)) / size

    def seen(clip):
        return replace(clip, joints=np.where(clip.joints == 0, np.nan, clip.joints))

    lab.train("phone", "hjpd", lambda clip: filmed(seen(clip), (1280, 720)))
    for name, size in ("wide", (1280, 720)), ("tall", (720, 1280)):
        for label, clip in new.items():
            lab.write(f"{name}/{label}.csv", wide(filmed(seen(clip), size), builtin_layout("coco_17").joints))
    assert answers(lab.rows("phone", "tall")) == answers(lab.rows("phone", "wide"))


def test_no_stretch_spans_a_gap_in_the_frames(lab, new):
    walk = new["walk"].joints
    table = wide(np.concatenate([walk, walk]), frame=[*range(len(walk)), *range(9000, 9000 + len(walk))])
    lab.write("gap.csv", table)
    streamed = lab.run("predict", "kinect", "-", "--format=json", input=table.to_csv(index=False))
    for rows in (lab.rows("kinect", "gap.csv", "--timeline"), [*map(json.loads, streamed.splitlines())]):
        spanning = [row for row in rows if row["first_frame"] < 9000 and row["last_frame"] >= len(walk)]
        assert all(row["label"] == "none" for row in spanning)
        assert {row["first_frame"] >= 9000 for row in rows if row["label"] == "walk"} == {False, True}


@pytest.mark.parametrize("confidence", [[], [0.9]])
def test_headerless_2d_rows_are_refused(lab, new, confidence):
    joints = new["walk"].joints[..., :2] * [300, -300] + 500
    rows = [(t + 1, j + 1, *joints[t, j], *confidence) for t, j in np.ndindex(joints.shape[:2])]
    np.savetxt(lab.folder / "flat.txt", rows, "%g")
    assert "2D" in lab.fail("predict", "kinect", "flat.txt")
