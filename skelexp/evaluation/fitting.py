"""From chosen settings to a model."""

import numpy as np

from skelexp.classifiers.scaling import Scaler
from skelexp.evaluation.workbench import Workbench
from skelexp.model.confidence import fit_sharpness, usual_win
from skelexp.model.profile import Profile
from skelexp.model.recipe import Recipe
from skelexp.model.trained import Model
from skelexp.skeleton import Indices


def fit(bench: Workbench, recipe: Recipe, train: Indices, most_folds: int) -> Model:
    """Fit a recipe with nothing left to choose on ``train``, and calibrate it on folds of ``train``."""
    svm, dataset = recipe.svm, bench.dataset
    folds, margins = bench.folds(train, most_folds), []
    for fold, (classes, held_out) in zip(folds, svm.held_out(bench.examples(recipe), folds), strict=True):
        # A clip of an activity that its fold never saw has no margin of its own.
        rows, truth = np.nonzero(bench.labels[fold.test, None] == classes)
        margins.append((held_out[rows], truth))
    usual_margin, usual_lead = usual_win(margins)
    state = bench.state(recipe, train)
    vectors = bench.vectors(recipe, state, train)
    scaler = Scaler.fit(svm.scaling, vectors)
    scaled, cleaned = scaler(vectors), bench.cleaned(recipe.cleaning)[0]
    machine = svm.fit(scaled, bench.labels[train], bench.activities)
    profile = Profile.fit(
        [cleaned[index].joints for index in train],
        scaled,
        (machine.solution.classes[:, None] == bench.labels[train]).astype(float),
        [np.searchsorted(train, fold.test) for fold in folds],
    )
    return Model(
        recipe=recipe,
        layout=dataset.layout,
        axes=dataset.clips[0].joints.shape[2],
        class_names=dataset.class_names,
        state=state,
        scaler=scaler,
        machine=machine,
        sharpness=fit_sharpness(margins),
        usual_margin=usual_margin,
        usual_lead=usual_lead,
        profile=profile,
        synthetic=dataset.synthetic,
    )
