"""The same search as it is usually written on the stock stack. The files are read once."""

from functools import cache
from pathlib import Path

import hydra
import matplotlib.pyplot as plt
import mlflow
import numpy as np
from hydra.core.hydra_config import HydraConfig
from libsvm.svmutil import svm_predict, svm_train

ACTIVITIES = [8, 10, 12, 13, 15, 16]
PARENTS = [0, 0, 1, 2, 2, 4, 5, 6, 2, 8, 9, 10, 0, 12, 13, 14, 0, 16, 17, 18]
plt.switch_backend("Agg")


@cache
def load(folder):
    clips, labels, subjects = [], [], []
    for path in sorted(Path(folder, "Train").glob("a*.txt")):
        if int(path.name[1:3]) in ACTIVITIES:
            joints = np.loadtxt(path)[:, 2:].reshape(-1, 20, 3)
            joints = joints[np.isfinite(joints).all(axis=(1, 2))]
            size = np.median(np.linalg.norm(joints - joints[:, PARENTS], axis=2).sum(axis=1))
            clips.append(((joints - joints[:, :1]) / size).reshape(-1, 60))
            labels.append(int(path.name[1:3]))
            subjects.append(int(path.name[5:7]))
    return clips, np.array(labels), np.array(subjects)


def hjpd(clips, train, bins):
    low, high = np.percentile(np.vstack([clips[i] for i in train]), [1, 99], axis=0)
    rows = []
    for clip in clips:
        places = ((clip - low) / np.maximum(high - low, 1e-9) * bins).clip(0, bins - 1).astype(int)
        rows.append(np.bincount((places + np.arange(60) * bins).ravel(), minlength=60 * bins) / len(clip))
    return np.array(rows)


def write_features(folder, features, labels):
    np.savetxt(folder / "hjpd_d1", features, "%.8g")
    cells = ["%d", *(f"{index + 1}:%.8g" for index in range(features.shape[1]))]
    np.savetxt(folder / "hjpd_d2", np.column_stack([labels, features]), cells)


@hydra.main(config_path=".", config_name="stock_search", version_base="1.3")
def trial(config):
    clips, labels, subjects = load(config.data)
    predicted = np.empty_like(labels)
    for subject in np.unique(subjects):
        train = np.flatnonzero(subjects != subject)
        features = np.sqrt(hjpd(clips, train, config.bins))
        model = svm_train(labels[train], features[train], f"-q -c {config.C} -g {config.gamma}")
        predicted[subjects == subject] = svm_predict([], features[subjects == subject], model, "-q")[0]
    accuracy = float(np.mean(predicted == labels))

    folder = Path(HydraConfig.get().runtime.output_dir, "artifacts")
    folder.mkdir()
    write_features(folder, hjpd(clips, range(len(clips)), config.bins), labels)
    matrix = np.zeros((6, 6), dtype=int)
    np.add.at(matrix, tuple(np.searchsorted(ACTIVITIES, [labels, predicted])), 1)
    np.savetxt(folder / "confusion_matrix.csv", matrix, "%d", ",")
    figure, axes = plt.subplots()
    axes.imshow(matrix, cmap="Blues")
    axes.set(
        xticks=range(6),
        yticks=range(6),
        xticklabels=ACTIVITIES,
        yticklabels=ACTIVITIES,
        xlabel="predicted",
        ylabel="true",
    )
    for (row, column), count in np.ndenumerate(matrix):
        axes.text(column, row, count, ha="center", va="center")
    figure.savefig(folder / "confusion_matrix.png")
    plt.close(figure)

    mlflow.set_experiment("course")
    with mlflow.start_run():
        mlflow.log_params({"bins": config.bins, "C": config.C, "gamma": config.gamma})
        mlflow.log_metric("cv_accuracy", accuracy)
        mlflow.log_artifacts(folder)
    return accuracy


if __name__ == "__main__":
    trial()
