"""stock_search.py with the tricks that a user who profiled it would add.

Distances and feature files are made once for each number of bins, the figure is reused, a run's values
are logged in one call, and the collector is off during the imports.
"""

import gc

gc.disable()

# ruff: noqa: E402
import shutil
import time
from functools import cache
from pathlib import Path

import hydra
import matplotlib.pyplot as plt
import mlflow
import numpy as np
from mlflow.entities import Metric, Param
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.svm import SVC
from stock_search import ACTIVITIES, hjpd, load, write_features

CLIENT = mlflow.MlflowClient()
EXPERIMENT = CLIENT.create_experiment("course")
FIGURE, AXES = plt.subplots()
IMAGE = AXES.imshow(np.zeros((6, 6)), cmap="Blues", vmin=0, vmax=12)
AXES.set_xticks(range(6), ACTIVITIES)
AXES.set_yticks(range(6), ACTIVITIES)
AXES.set(xlabel="predicted", ylabel="true")
COUNTS = [AXES.text(column, row, "", ha="center", va="center") for row, column in np.ndindex(6, 6)]
gc.freeze()
gc.enable()


@cache
def distances(data, bins, held_out):
    clips, _, subjects = load(data)
    train = np.flatnonzero(subjects != held_out)
    features = np.sqrt(hjpd(clips, train, bins))
    return euclidean_distances(features, features[train], squared=True)


@cache
def feature_files(data, bins):
    clips, labels, _ = load(data)
    folder = Path(f"features_{bins}").resolve()
    folder.mkdir()
    write_features(folder, hjpd(clips, range(len(clips)), bins), labels)
    return folder


@hydra.main(config_path=".", config_name="stock_search", version_base="1.3")
def trial(config):
    _, labels, subjects = load(config.data)
    predicted = np.empty_like(labels)
    for subject in np.unique(subjects):
        kernel, tested = (
            np.exp(-config.gamma * distances(config.data, config.bins, subject)),
            subjects == subject,
        )
        model = SVC(C=config.C, kernel="precomputed").fit(kernel[~tested], labels[~tested])
        predicted[tested] = model.predict(kernel[tested])
    accuracy = float(np.mean(predicted == labels))

    run = CLIENT.create_run(EXPERIMENT).info
    folder = shutil.copytree(feature_files(config.data, config.bins), Path(run.artifact_uri))
    matrix = np.zeros((6, 6), dtype=int)
    np.add.at(matrix, tuple(np.searchsorted(ACTIVITIES, [labels, predicted])), 1)
    np.savetxt(folder / "confusion_matrix.csv", matrix, "%d", ",")
    IMAGE.set_data(matrix)
    for text, count in zip(COUNTS, matrix.ravel(), strict=True):
        text.set_text(count)
    FIGURE.savefig(folder / "confusion_matrix.png", pil_kwargs={"compress_level": 1})
    params = [Param(name, str(config[name])) for name in ("bins", "C", "gamma")]
    CLIENT.log_batch(run.run_id, [Metric("cv_accuracy", accuracy, int(1000 * time.time()), 0)], params)
    CLIENT.set_terminated(run.run_id)
    return accuracy


if __name__ == "__main__":
    trial()
