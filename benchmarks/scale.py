"""Least squares on large sets.

    python benchmarks/scale.py [CLIPS]   a whole logged fusion run on 57,000 synthetic clips
    python benchmarks/scale.py solvers   the large-set solvers beside the exact one, on real data

The synthetic clips have 25 joints, 60 classes, 40 subjects and 80 frames on average; 28 subjects train.
Their accuracy says nothing of real data. The run writes about 3 GB into a temporary folder.
"""

import contextlib
import resource
import sys
import tempfile
import time

import numpy as np
from measure import DATA, disk_megabytes, judge

import skelexp

CLASSES, SUBJECTS, JOINTS = 60, 40, 25

FUSION = ["representation=fusion", "svm.gamma=0.125", "protocol.folds=2"]  # only the solver should differ
# With these landmarks, fusion takes the primal solver, and HJPD, with its fewer features, the low-rank one.
REAL = [
    ("dataset=msr_action3d", FUSION, 100),
    (f"dataset.path={DATA}/tables/nucla.parquet", FUSION, 100),
    (f"dataset.path={DATA}/tables/penn_action.parquet", FUSION, 100),
    (f"dataset.path={DATA}/tables/penn_action.parquet", ["representation=hjpd"], 600),
]


def synthetic(count):
    """Each class swings the joints in its own way, and each subject and clip varies that."""
    rng = np.random.default_rng(0)
    body = rng.normal(size=(JOINTS, 3)) * [0.25, 0.5, 0.1] + [0, 0, 3]
    ways, styles = rng.normal(size=(CLASSES, 3, JOINTS * 3)), rng.normal(size=(SUBJECTS, 3, JOINTS * 3))
    labels, subjects = rng.integers(CLASSES, size=count), rng.integers(SUBJECTS, size=count)
    clips = []
    for label, subject in zip(labels, subjects, strict=True):
        swings = 0.3 * ways[label] + 0.3 * styles[subject] + rng.normal(size=(3, JOINTS * 3))
        waves = np.sin(np.outer(np.linspace(0, np.pi, rng.integers(40, 121)), [1, 2, 3]))
        clips.append(body + 0.03 * (waves @ swings).reshape(-1, JOINTS, 3))
    return {"clips": clips, "labels": labels, "subjects": subjects, "test": subjects >= 28}


def whole_run(count):
    data = synthetic(count)
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        start, processor = time.perf_counter(), time.process_time()
        result = skelexp.run("representation=fusion", data=data, layout="kinect_v2")
        minutes, processor = (time.perf_counter() - start) / 60, (time.process_time() - processor) / 60
        print(f"{count} synthetic clips: {minutes:.1f} minutes, {disk_megabytes(folder):.0f} MB logged")
    print(f"accuracy (synthetic) {result.metrics['test_accuracy']:.1%}")
    gigabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e9
    return [judge("processor minutes", processor, at_most=15), judge("peak memory, GB", gigabytes, at_most=8)]


def solvers():
    for data, representation, landmarks in REAL:
        exact, large = (
            skelexp.run(data, *representation, "svm=least_squares", f"svm.landmarks={n}", log=False).metrics
            for n in (5000, landmarks)
        )
        scores = exact["test_accuracy"], large["test_accuracy"]
        print(f"{data} {representation[0]}: exact {scores[0]:.1%}, large-set {scores[1]:.1%}")
        yield judge("  points lost", 100 * (scores[0] - scores[1]), at_most=1)


if __name__ == "__main__":
    argument = sys.argv[1] if len(sys.argv) > 1 else "57000"
    sys.exit(not all(list(solvers()) if argument == "solvers" else whole_run(int(argument))))
