"""Fusion against MultiRocket at fixed settings, a whole nested run, and the cost of a clip. One thread each.

pip install -e ".[benchmark]"
python benchmarks/fusion_speed.py
"""

import sys
import tempfile
import time
import timeit

from contenders import SETS, rocket, rocket_series, warm_up
from measure import SKELEXP, judge, process
from threadpoolctl import threadpool_limits

from skelexp import SVM, Fusion
from skelexp.evaluation.fitting import fit
from skelexp.evaluation.splits import Protocol
from skelexp.evaluation.workbench import Workbench
from skelexp.model.recipe import Recipe

FIXED = Recipe(Fusion(view="camera"), SVM(C=32, gamma=0.5))


def seconds(work):
    return min(timeit.repeat(work, timer=time.process_time, number=1, repeat=3))


def compare(name):
    dataset = SETS[name]().load()
    split = Protocol().splits(dataset)[0]
    tested = [dataset.clips[index] for index in split.test]

    def fitted():  # with the folds that calibrate its confidence, which MultiRocket does without
        return fit(Workbench(dataset), FIXED, split.train, Protocol().folds)

    def peer():
        series = rocket_series(dataset)
        rocket("MultiRocket").fit(series[split.train], dataset.labels[split.train]).predict(
            series[split.test]
        )

    warm_up("MultiRocket", dataset)
    ours, theirs = seconds(lambda: fitted().predict(tested)), seconds(peer)
    model = fitted()
    clips = model.cleaned(tested)
    in_fours = seconds(lambda: [model.vectors(clips[i : i + 4]) for i in range(0, len(clips), 4)])
    print(f"{name}: fusion {ours:.2f} s, MultiRocket {theirs:.2f} s")
    print(f"  features, four clips at a time: {1000 * in_fours / len(clips):.2f} ms a clip")
    with tempfile.TemporaryDirectory() as folder:
        whole = process([*SKELEXP, f"dataset={name}", "representation=fusion", "protocol=loso"], folder)
    print(f"  the whole loso command peaks at {whole.megabytes:.0f} MB")
    return [
        judge("  share of MultiRocket's time", ours / theirs, at_most=0.5),
        judge("  the whole loso command, seconds", whole.seconds, at_most=60),
    ]


if __name__ == "__main__":
    with threadpool_limits(1):
        sys.exit(not all(compare("msr_daily") + compare("msr_action3d")))
