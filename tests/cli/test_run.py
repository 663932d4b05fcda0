"""The main job, as a process with a real store."""

import csv
import json
import shutil
import subprocess

import numpy as np
import pytest
from PIL import Image
from project import Project, files

from skelexp.datasets.course import Course

NAMES = ["cheer up", "toss paper", "lie down on sofa", "walk", "stand up", "sit down"]


def write_course(folder, dataset, change=lambda clip: clip.joints):
    for clip in dataset.clips:
        side = folder / "data" / "dataset" / ("test" if clip.is_test else "Train")
        side.mkdir(parents=True, exist_ok=True)
        joints = change(clip)
        numbers = np.indices(joints.shape[:2]).reshape(2, -1).T + 1
        trial = sum(1 for _ in side.glob(f"a{clip.label:02}_s{int(clip.subject):02}_*")) + 1
        name = f"a{clip.label:02}_s{int(clip.subject):02}_e{trial:02}_skeleton_proj.txt"
        np.savetxt(side / name, np.hstack([numbers, joints.reshape(-1, 3)]), "%d %d %.3f %.3f %.3f")


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("run"))
    return project, project.run(), project.runs()[0]


def test_an_empty_folder_runs_the_demo_and_says_so(finished):
    project, output, run = finished
    assert "synthetic" in output.splitlines()[0].lower()
    right = round(run.data.metrics["test_accuracy"] * 48)
    assert f"({right} of 48; 95% interval" in output
    assert all(name in output for name in NAMES)
    assert run.info.run_id in output
    assert "\x1b" not in output and "\r" not in output
    assert run.data.tags["skelexp.synthetic"] == "true"
    assert {path.name for path in project.folder.iterdir()} == {"mlflow.db", "mlruns"}


def test_params_and_metrics_hold_the_values_really_used(finished):
    project, _, run = finished
    params, metrics = run.data.params, run.data.metrics
    assert run.info.status == "FINISHED"
    assert project.client().get_experiment(run.info.experiment_id).name == params["dataset"] == "demo"
    assert (params["representation"], params["representation.bins"], params["svm.scaling"]) == (
        "rad",
        "8",
        "sqrt",
    )
    assert (metrics["n_train"], metrics["n_test"], metrics["n_features"]) == (72, 48, 80)
    grid = np.loadtxt(files(run) / "grid.csv", delimiter=",", skiprows=1)
    assert [float(params["svm.C"]), float(params["svm.gamma"]), metrics["cv_accuracy"]] in grid.tolist()
    assert metrics["cv_accuracy"] == grid[:, 2].max()
    assert np.mean([metrics[f"subject_accuracy/{n}"] for n in range(7, 11)]) == pytest.approx(
        metrics["test_accuracy"]
    )
    assert "class_recall/13_walk" in metrics
    assert run.data.tags["version.libsvm-official"]


def test_the_files_agree_with_each_other(finished):
    folder, run = files(finished[2]), finished[2]
    for suffix, clips in [("", 72), (".t", 48)]:
        d1 = np.loadtxt(folder / f"rad_d1{suffix}")
        d2 = [line.split() for line in (folder / f"rad_d2{suffix}").read_text().splitlines()]
        assert np.allclose(d1.reshape(clips, 10, 8).sum(axis=2), 1)
        assert d1.tolist() == [[float(cell.split(":")[1]) for cell in row[1:]] for row in d2]
        assert d2[0][0] == "8" and d2[0][1].startswith("1:")
    predicted = (folder / "rad_d2.t.predict").read_text().split()
    assert np.mean([row[0] for row in d2] == np.array(predicted)) == run.data.metrics["test_accuracy"]
    assert [
        row["predicted"] for row in csv.DictReader((folder / "predictions.csv").read_text().splitlines())
    ] == predicted
    matrix = list(csv.reader((folder / "confusion_matrix.csv").read_text().splitlines()))
    assert matrix[0][1:] == [row[0] for row in matrix[1:]] == NAMES
    assert [list(map(int, row[1:])) for row in matrix[1:]] == json.loads(
        (folder / "result.json").read_text()
    )["confusion"]
    assert all(min(Image.open(folder / name).size) > 300 for name in ("confusion_matrix.png", "grid.png"))
    assert "bins: 8" in (folder / "config.yaml").read_text()


@pytest.mark.skipif(not shutil.which("svm-train"), reason="needs LIBSVM's tools (libsvm-tools)")
@pytest.mark.parametrize("dataset", ["demo", "course"])
def test_libsvms_own_tools_give_the_logged_predictions(project, dataset, request):
    env = {"SKELEXP_DATA": str(request.getfixturevalue("real_data"))} if dataset == "course" else {}
    project.run("-m", f"dataset={dataset}", "representation=rad,cust,hjpd,hod", env=env)
    assert len(project.runs()) == 4
    for run in project.runs():
        params, model, predicted = run.data.params, project.folder / "model", project.folder / "predicted"
        d2 = files(run) / f"{params['representation']}_d2"
        subprocess.run(
            ["svm-train", "-q", "-c", params["svm.C"], "-g", params["svm.gamma"], f"{d2}.scale", model],
            check=True,
        )
        subprocess.run(["svm-predict", "-q", f"{d2}.t.scale", model, predicted], check=True)
        assert predicted.read_text() == d2.with_name(f"{d2.name}.t.predict").read_text()


def test_scrambled_test_clips_change_no_choice_and_no_training_file(project, demo):
    write_course(project.folder, demo)
    assert "synthetic" not in project.run("representation=hjpd")
    shutil.rmtree(project.folder / "data")
    rng = np.random.default_rng(0)
    write_course(project.folder, demo, lambda c: rng.normal(size=(30, 20, 3)) if c.is_test else c.joints)
    project.run("representation=hjpd")
    noisy, plain = project.runs()
    assert noisy.data.params["dataset"] == "course"
    assert all(noisy.data.params[key] == plain.data.params[key] for key in ("svm.C", "svm.gamma"))
    assert noisy.data.metrics["cv_accuracy"] == plain.data.metrics["cv_accuracy"]
    for name in ("hjpd_d1", "hjpd_d2", "hjpd_d2.scale", "grid.csv", "model.npz"):
        assert (files(noisy) / name).read_bytes() == (files(plain) / name).read_bytes()
    assert noisy.data.params["dataset.fingerprint"] != plain.data.params["dataset.fingerprint"]


def test_a_damaged_file_fails_the_run_with_its_cause(project, demo):
    write_course(project.folder, demo)
    damaged = sorted((project.folder / "data").rglob("*.txt"))[0]
    damaged.write_text(damaged.read_text().replace("\n1 3 ", "\n1 3 x", 1))
    message = project.fail()
    assert damaged.name in message and "line 3" in message
    (run,) = project.runs()
    assert run.info.status == "FAILED"
    assert damaged.name in run.data.tags["skelexp.error"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("representation.bins=0", "representation.bins must be a whole number from 1 to 1000, not 0"),
        ("representation.bins=2.5", "whole number"),
        ("svm.C=-1", "svm.C must be auto or a number"),
        ("svm.gamma=nan", "svm.gamma must be"),
        ("svm.c=8", "Did you mean svm.C? Valid choices: svm.kernel"),
        ("+svm.cost=8", "unknown setting 'svm.cost'"),
        ("representaton=hod", "Did you mean representation?"),
        ("representation=hog", "Did you mean hod?"),
        (
            "representation.center=nose",
            "lacks: nose. Pick others with representation.center. Valid choices: hip_center",
        ),
        ("svm.class_weight=[1,2]", "needs 6 numbers"),
        ("svm.log2_C=[5,1,2]", "[first,last,step]"),
        ("baselines=[forest]", "knn or perceptron or adaboost"),
        ("seed=a", "seed must be a whole number"),
        ("search.trials=5", "needs search=optuna"),
        ("representation=rad,hod", "-m"),
        ("representation.center=a(b", "quotes"),
        ("svm=null", "the name of an option"),
        ("search=optuna search.space.representation.bins=[4,6]", "without brackets"),
        ("compair", "Did you mean compare?"),
        ("bins=12", "Did you mean representation.bins?"),
        ("annotations=marks.csv", "Did you mean dataset.annotations?"),
        ("dataset=pushups", "write dataset.path=PATH"),
        ("--task quality", "unknown flag --task"),
        ("train", "To train, give only settings"),
        (". ..", "one file or folder"),
        (". dataset.path=my", "needs quotes"),
        ("-m representation.bins=5,0", "not 0"),
        ("-m svm.C=interval(1,2)", "needs search=optuna"),
        ("-m search=optuna representation.bins=interval(0,9)", "search.space.representation.bins"),
        ("-m search=optuna protocol.folds=interval(2,5)", "one study each"),
    ],
)
def test_bad_settings_are_refused_before_any_work(project, arguments, words):
    message = project.fail(*arguments.split())
    assert words in message
    assert len(message.splitlines()) == 1
    assert not (project.folder / "mlflow.db").exists()


def test_a_multirun_ends_with_a_table_ranked_by_validation(project):
    output = project.run("-m", "representation=rad,hod", "representation.bins=2,8", "protocol.folds=3")
    rows = [line.split() for line in output.partition("Ranked by validation")[2].splitlines()[3:]]
    accuracy = {run.info.run_id[:8]: run.data.metrics["cv_accuracy"] for run in project.runs()}
    assert [accuracy[row[-1]] for row in rows] == sorted(accuracy.values(), reverse=True)
    assert len(rows) == 4


def test_a_failed_job_does_not_stop_the_others(project):
    assert "1 of 2 jobs failed" in project.fail("-m", "dataset=course,demo")
    assert sorted(run.info.status for run in project.runs()) == ["FAILED", "FINISHED"]


def test_the_seed_decides_everything(project):
    for seed in (0, 0, -7):
        project.run(f"seed={seed}", "representation=bop", "svm.C=8", "svm.gamma=1")
    other, again, first = [(files(run) / "model.npz").read_bytes() for run in project.runs()]
    assert first == again != other


def test_a_users_own_representation_needs_no_change_to_the_package(project):
    (project.folder / "mine" / "representation").mkdir(parents=True)
    (project.folder / "mine/representation/spread.yaml").write_text("_target_: spread.Spread\n")
    (project.folder / "mine/spread.py").write_text(
        "import numpy as np\nfrom skelexp import Representation\n"
        "class Spread(Representation):\n"
        "    def signals(self, clips, layout): return [clip.std(axis=0).ravel() for clip in clips]\n"
        "    def vectors(self, signals, state): return np.array(signals)\n"
    )
    project.run("--config-dir", "mine", "-m", "representation=spread", "search=optuna", "search.trials=3")
    assert np.loadtxt(files(project.runs("study")[0]) / "spread_d1").shape == (72, 60)
    (project.folder / "mine/representation/rad.yaml").write_text("bins: 3\n")
    assert "name of a built-in" in project.fail("--config-dir", "mine")


def test_the_real_files_with_nan_rows_just_work(project, real_data):
    output = project.run("representation=hjpd", env={"SKELEXP_DATA": str(real_data)})
    metrics = project.runs()[0].data.metrics
    broken = sum(
        np.isnan(clip.joints).any() for clip in Course(path=str(real_data / "msr_daily")).load().clips
    )
    assert metrics["clips_repaired"] >= broken == 4
    assert f"{metrics['frames_dropped']:.0f} frames dropped" in output
