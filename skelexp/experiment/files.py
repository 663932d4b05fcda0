"""The files of a run. docs/runs.md describes each."""

import json
from collections.abc import Callable, Iterable
from dataclasses import asdict
from functools import cache
from typing import Any

import numpy as np

from skelexp.display.heatmap import confusion_png, grid_png
from skelexp.display.sheets import csv_bytes
from skelexp.evaluation.experiment import Outcome
from skelexp.evaluation.scores import Scores
from skelexp.evaluation.selection import Selection
from skelexp.evaluation.workbench import Workbench, feature_key
from skelexp.experiment.feature_files import d1_lines, d2_lines, label_bytes
from skelexp.model.file import MODEL_FILE, model_bytes
from skelexp.model.recipe import Recipe
from skelexp.skeleton import Array, Dataset, Indices
from skelexp.store.record import LazyFile
from skelexp.store.runs import RESULT_FILE

Files = dict[str, bytes | LazyFile]


def titled(title: str, dataset: Dataset) -> str:
    return f"{title} (synthetic data)" if dataset.synthetic else title


def training_files(bench: Workbench, recipe: Recipe, train: Indices) -> Files:
    """d1 and d2 of the training clips. Nothing is computed if the store has them already."""

    @cache
    def vectors() -> Any:
        return bench.vectors(recipe, bench.state(recipe, train), train).astype(np.float32)

    name, key = recipe.representation.name, (bench.dataset.fingerprint, feature_key(recipe), train.tobytes())
    return {
        f"{name}_d1": LazyFile(("d1", key), lambda: d1_lines(vectors())),
        f"{name}_d2": LazyFile(("d2", key), lambda: d2_lines(vectors(), bench.labels[train])),
    }


def confusion_files(scores: Scores, dataset: Dataset, title: str) -> Files:
    names, counts, title = list(dataset.class_names.values()), scores.confusion, titled(title, dataset)
    key = (counts.tobytes(), tuple(names), title)
    rows = [
        ["true \\ predicted", *names],
        *([n, *row] for n, row in zip(names, counts.tolist(), strict=True)),
    ]
    return {
        "confusion_matrix.csv": LazyFile(("csv", key), lambda: [csv_bytes(rows)]),
        "confusion_matrix.png": LazyFile(("png", key), lambda: [confusion_png(counts, names, title)]),
    }


def run_files(outcome: Outcome) -> Files:
    dataset, recipe = outcome.bench.dataset, outcome.model.recipe
    name = recipe.representation.name
    return (
        training_files(outcome.bench, recipe, outcome.train)
        | _libsvm_files(outcome)
        | confusion_files(outcome.scores, dataset, f"{name}: test clips")
        | _grid_files(outcome.selection, dataset)
        | _tables(outcome)
        | {MODEL_FILE: model_bytes(outcome.model), RESULT_FILE: json.dumps(_result(outcome)).encode()}
    )


def _libsvm_files(outcome: Outcome) -> Files:
    bench, model, train = outcome.bench, outcome.model, outcome.train
    recipes = (model.recipe, *(each.selection.recipe for each in outcome.rounds))
    key = (
        bench.dataset.fingerprint,
        outcome.protocol.name,
        *((feature_key(r), r.svm.scaling) for r in recipes),
    )
    truth, name = outcome.scores.truth, model.recipe.representation.name

    def rows(part: Callable[[Any], Array]) -> list[Array]:
        # Row by row: in a nested search each round has its own number of features.
        by_clip = {
            i: row for each in outcome.rounds for i, row in zip(each.split.test, part(each), strict=True)
        }
        return [by_clip[index] for index in outcome.test]

    makers: dict[str, Callable[[], Iterable[bytes]]] = {
        "d1.t": lambda: d1_lines(rows(lambda each: each.vectors.astype(np.float32))),
        "d2.t": lambda: d2_lines(rows(lambda each: each.vectors.astype(np.float32)), truth),
        "d2.t.scale": lambda: d2_lines(rows(lambda each: each.scaled), truth),
        "d2.scale": lambda: d2_lines(
            model.scaler(bench.vectors(model.recipe, model.state, train)), bench.labels[train]
        ),
    }
    files: Files = {f"{name}_{suffix}": LazyFile((suffix, key), make) for suffix, make in makers.items()}
    return files | {f"{name}_d2.t.predict": label_bytes(outcome.scores.predicted)}


def _grid_files(selection: Selection, dataset: Dataset) -> Files:
    svm, axes, grid = selection.recipe.svm, selection.axes, selection.grid
    shown = [[""] if name in svm.unused else values for name, values in axes.items()]
    cells = [[shown[0][row], shown[1][column], value] for (row, column), value in np.ndenumerate(grid)]
    chosen = tuple(values.tolist().index(svm.axes[name][0]) for name, values in axes.items())
    return {
        "grid.csv": csv_bytes([[*axes, "cv_accuracy"], *cells]),
        "grid.png": grid_png(grid, axes, chosen, titled("validation accuracy, %", dataset)),
    }


def _tables(outcome: Outcome) -> Files:
    dataset, scores = outcome.bench.dataset, outcome.scores
    names, clips = dataset.class_names, [dataset.clips[index] for index in outcome.test]
    confidence = outcome.pooled(lambda each: each.prediction.confidence)
    per_class = names, names.values(), scores.support, scores.precision, scores.recall, scores.f1
    tables: dict[str, list[Any]] = {
        "predictions.csv": [
            ["clip", "subject", "true", "predicted", "true_name", "predicted_name", "confidence"],
            *(
                [clip.name, clip.subject, clip.label, label, names[clip.label], names[label], round(sure, 4)]
                for clip, label, sure in zip(clips, scores.predicted, confidence, strict=True)
            ),
        ],
        "classes.csv": [
            ["label", "name", "clips", "precision", "recall", "f1"],
            *zip(*per_class, strict=True),
        ],
        "subjects.csv": [
            ["subject", "correct", "clips", "accuracy"],
            *([name, right, total, right / total] for name, (right, total) in outcome.by_subject.items()),
        ],
    }
    return {name: csv_bytes(rows) for name, rows in tables.items()}


def _result(outcome: Outcome) -> dict[str, Any]:
    bench, selection, dataset = outcome.bench, outcome.selection, outcome.bench.dataset
    return {
        "format": 1,
        "dataset": {
            "name": dataset.name,
            "credit": dataset.credit,
            "synthetic": dataset.synthetic,
            "notes": list(dataset.notes),
            "layout": dataset.layout.settings(),
            "clips": len(dataset.clips),
            "subjects": int(bench.subjects.max()) + 1 if dataset.has_subjects else 0,
            "repairs": asdict(outcome.repairs),
        },
        "classes": list(dataset.class_names.items()),
        "settings": selection.recipe.settings(),
        "confusion": outcome.scores.confusion.tolist(),
        "subjects": outcome.by_subject,
        "grid": {name: values.tolist() for name, values in selection.axes.items()}
        | {"accuracy": selection.grid.tolist()},
        "rounds": [
            {
                "split": each.split.name,
                "cv_accuracy": each.selection.accuracy,
                "settings": each.selection.recipe.settings(),
            }
            for each in outcome.rounds
        ],
    }
