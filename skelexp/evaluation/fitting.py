"""From chosen settings to a model, or to what it would answer."""

from collections.abc import Sequence

import numpy as np

from skelexp.evaluation.examples import BenchExamples
from skelexp.evaluation.selection import is_blind
from skelexp.evaluation.splits import Split
from skelexp.evaluation.workbench import Workbench, evenly
from skelexp.model.confidence import fit_sharpness, untested_sharpness, usual_win
from skelexp.model.profile import Profile
from skelexp.model.recipe import Recipe
from skelexp.model.trained import Model, Prediction
from skelexp.skeleton import Array, Indices
from skelexp.skeleton.orientation import MOST_KNOWN, Orientation

_ENOUGH_HELD_OUT = 30  # clips, for the confidence to rest on them alone
_PROFILED = 3000  # clips: enough to tell what each activity is usually like

Margins = list[tuple[Array, Indices]]


def fit(bench: Workbench, recipe: Recipe, train: Indices, most_folds: int) -> Model:
    """Fit a recipe with nothing left to choose on ``train``, and calibrate it on folds of ``train``."""
    dataset, examples, folds = bench.dataset, BenchExamples(bench, recipe), bench.folds(train, most_folds)
    margins = _held_out_margins(examples, recipe, folds)
    usual_margin, usual_lead = usual_win(margins)
    machine = recipe.svm.fit(examples, train)
    expected = None if _suffice(margins, bench, folds) else untested_sharpness(machine)
    return Model(
        recipe=recipe,
        layout=dataset.layout,
        axes=dataset.clips[0].joints.shape[2],
        class_names=dataset.class_names,
        state=bench.state(recipe, train),
        scaler=examples.scaler(train),
        machine=machine,
        sharpness=fit_sharpness(margins, expected),
        usual_margin=usual_margin,
        usual_lead=usual_lead,
        profile=_profile(bench, recipe, train, folds, machine.solution.classes),
        orientation=Orientation.of(bench.cleaned(recipe.cleaning, evenly(train, MOST_KNOWN)), dataset.layout),
        synthetic=dataset.synthetic,
    )


def predict_held_out(bench: Workbench, recipe: Recipe, split: Split, most_folds: int) -> Prediction:
    """What ``fit`` on the split's training clips would say of its test clips, without the cost of a model."""
    examples, folds = BenchExamples(bench, recipe), bench.folds(split.train, most_folds)
    margins, expected = _held_out_margins(examples, recipe, folds), None
    if not _suffice(margins, bench, folds):
        expected = untested_sharpness(recipe.svm.fit(examples, split.train))
    (answers,) = recipe.svm.held_out(examples, [split])
    return Prediction.of(*answers, fit_sharpness(margins, expected))


def _held_out_margins(examples: BenchExamples, recipe: Recipe, folds: Sequence[Split]) -> Margins:
    """For each fold, its held-out clips' margins and the columns of their true classes."""
    margins = []
    for fold, answers in zip(folds, recipe.svm.held_out(examples, folds), strict=True):
        # A clip of an activity that its fold never saw has no margin of its own.
        rows, truth = np.nonzero(examples.labels[fold.test, None] == answers.classes)
        margins.append((answers.margins[rows], truth))
    return margins


def _suffice(margins: Margins, bench: Workbench, folds: Sequence[Split]) -> bool:
    return sum(len(truth) for _, truth in margins) >= _ENOUGH_HELD_OUT and not is_blind(bench.labels, folds)


def _profile(
    bench: Workbench, recipe: Recipe, train: Indices, folds: Sequence[Split], classes: Indices
) -> Profile:
    clips = train
    if len(train) > _PROFILED:
        each = max(_PROFILED // len(classes), 10)
        clips = np.sort(np.concatenate([evenly(train[bench.labels[train] == one], each) for one in classes]))
    return Profile.fit(
        [clip.joints for clip in bench.cleaned(recipe.cleaning, clips)],
        BenchExamples(bench, recipe).scaled(train, clips),
        (classes[:, None] == bench.labels[clips]).astype(float),
        [np.flatnonzero(np.isin(clips, fold.test)) for fold in folds],
    )
