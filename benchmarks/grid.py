"""The 110-point C-gamma grid on the course set: skelexp, scikit-learn and LIBSVM's grid.py, one thread each.

    python benchmarks/grid.py

skelexp and scikit-learn get the same features and folds. grid.py (Debian's svm-grid) gets the same features
and number of folds, but deals its own.
"""

import shutil
import sys
import tempfile
import timeit
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from measure import judge, process
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from skelexp import HJPD, HOD, SVM, Representation
from skelexp.datasets.course import Course
from skelexp.evaluation.examples import BenchExamples
from skelexp.evaluation.selection import select
from skelexp.evaluation.splits import Protocol
from skelexp.evaluation.workbench import Workbench
from skelexp.experiment.feature_files import d2_lines
from skelexp.model.recipe import Recipe


@dataclass
class Given(Representation):
    """Ready-made features, so that only the grid is timed."""

    def signals(self, clips, layout):
        return self.rows

    def vectors(self, signals, state):
        return np.array(signals)


def compare(dataset, representation, target):
    bench, split = Workbench(dataset), Protocol().splits(dataset)[0]
    examples = BenchExamples(bench, Recipe(representation))
    features = [examples.scaled(split.train, side) for side in (split.train, split.test)]
    Given.rows = np.vstack(features)[np.argsort(np.concatenate([split.train, split.test]))]
    recipe, labels, train = Recipe(Given(), SVM(scaling="none")), dataset.labels, split.train
    times = []
    for _ in range(5):
        fresh = Workbench(dataset)
        fresh.repairs(recipe.cleaning)
        start = timeit.default_timer()
        selection = select(fresh, recipe, train, 6)
        times.append(timeit.default_timer() - start)
    folds = [(fold.train, fold.test) for fold in bench.folds(train, 6)]
    peer = GridSearchCV(SVC(), recipe.svm.axes, cv=folds, refit=False)
    theirs = min(timeit.repeat(lambda: peer.fit(Given.rows, labels), number=1, repeat=3))
    equal = np.isclose(peer.cv_results_["mean_test_score"], selection.grid.ravel()).sum()
    print(f"{representation.name}: skelexp {min(times):.3f} s, GridSearchCV {theirs:.2f} s")
    print(f"  {equal} of 110 scores are equal")
    if shutil.which("svm-grid"):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "d2").write_bytes(b"".join(d2_lines(features[0], labels[train])))
            cost = process(
                [
                    "svm-grid",
                    "-svmtrain",
                    shutil.which("svm-train"),
                    "-v",
                    6,
                    "-gnuplot",
                    "null",
                    "-out",
                    "null",
                    "d2",
                ],
                folder,
            )
        print(f"  grid.py {cost.seconds:.2f} s, {cost.seconds / min(times):.0f} times as long")
    else:
        print("  grid.py not timed: svm-grid (libsvm-tools) is not installed")
    return judge("  times as fast as GridSearchCV", theirs / min(times), at_least=target)


if __name__ == "__main__":
    with threadpool_limits(1):
        course = Course().load()
        sys.exit(not all([compare(course, HJPD(), 10), compare(course, HOD(), 25)]))
