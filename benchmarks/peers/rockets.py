"""aeon's Rockets on one thread, for benchmarks/contenders.py. Needs aeon, and nothing of skelexp.

python rockets.py NAME JOB.npz
"""

import json
import sys
import time
from functools import partial

import numpy as np
from aeon.classification.convolution_based import MiniRocketClassifier, MultiRocketClassifier
from aeon.transformations.collection.convolution_based import MiniRocket
from sklearn.linear_model import RidgeClassifierCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler


def each_round_anew(kind, series, labels, splits):
    return [
        kind(random_state=0, n_jobs=1).fit(series[train], labels[train]).predict(series[test])
        for train, test in splits
    ]


def transformed_once(series, labels, splits):
    """The transform reads no labels, so a user in a hurry fits it once, at the price of a slight leak."""
    features = MiniRocket(random_state=0, n_jobs=1).fit_transform(series)
    ridge = make_pipeline(StandardScaler(with_mean=False), RidgeClassifierCV(np.logspace(-3, 3, 10)))
    return [ridge.fit(features[train], labels[train]).predict(features[test]) for train, test in splits]


METHODS = {
    "MiniRocket": partial(each_round_anew, MiniRocketClassifier),
    "MultiRocket": partial(each_round_anew, MultiRocketClassifier),
    "MiniRocket once": transformed_once,
}

if __name__ == "__main__":
    method, job = METHODS[sys.argv[1]], np.load(sys.argv[2])
    series, labels, splits = job["series"], job["labels"], json.loads(str(job["splits"]))
    few = np.arange(8)
    method(series[few], few % 2, [(few, few)])  # lets Numba compile, so that no timing includes it
    start = time.process_time()
    predictions = [each.tolist() for each in method(series, labels, splits)]
    print(json.dumps({"predictions": predictions, "seconds": time.process_time() - start}))
