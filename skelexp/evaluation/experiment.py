"""A whole experiment: for each split, choose on the training side, fit, and score the test side once."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from skelexp.evaluation.baselines import Baseline, predict_baseline
from skelexp.evaluation.fitting import fit, predict_held_out
from skelexp.evaluation.scores import Scores
from skelexp.evaluation.selection import Selection, select
from skelexp.evaluation.splits import Protocol, Split
from skelexp.evaluation.workbench import Workbench, blocks
from skelexp.model.recipe import Recipe
from skelexp.model.trained import Model, Prediction
from skelexp.progress import track
from skelexp.skeleton import Indices, Repairs, natural_order

Chooser = Callable[[str, Indices], Selection]
"""Gets a split's name and its training clips, and never its test clips."""

EVERYONE = "all subjects"


@dataclass(frozen=True)
class Round:
    split: Split
    selection: Selection
    prediction: Prediction
    baselines: Mapping[str, Indices]


@dataclass(frozen=True)
class Outcome:
    bench: Workbench
    protocol: Protocol
    rounds: Sequence[Round]
    selection: Selection
    """That of the model to keep: the only round's, or under ``loso`` one made on all subjects."""
    model: Model
    train: Indices
    repairs: Repairs

    @cached_property
    def test(self) -> Indices:
        return np.sort(np.concatenate([each.split.test for each in self.rounds]))

    def pooled(self, part: Callable[[Round], np.ndarray]) -> np.ndarray:
        """Something that each round has for its test clips, in the order of ``test``."""
        order = np.argsort(np.concatenate([each.split.test for each in self.rounds]))
        return np.concatenate([part(each) for each in self.rounds])[order]

    def _scores(self, part: Callable[[Round], Indices]) -> Scores:
        # With one subject, folds of clips stand in for people.
        subjects = self.bench.subjects[self.test] if self.bench.subjects.any() else None
        return Scores(self.bench.labels[self.test], self.pooled(part), self.bench.activities, subjects)

    @cached_property
    def scores(self) -> Scores:
        return self._scores(lambda each: each.prediction.labels)

    def baseline_scores(self, name: str) -> Scores:
        return self._scores(lambda each: each.baselines[name])

    @property
    def cv_accuracy(self) -> float:
        """Validation accuracy; under ``loso``, its mean over the rounds."""
        return float(np.mean([each.selection.accuracy for each in self.rounds]))

    @cached_property
    def by_subject(self) -> dict[str, tuple[int, int]]:
        """Correct and total test clips of each subject; empty where subjects are not known."""
        if not self.bench.dataset.has_subjects:
            return {}
        subjects = np.array([self.bench.dataset.clips[index].subject for index in self.test])
        right = self.scores.truth == self.scores.predicted
        names = sorted(set(subjects.tolist()), key=natural_order)
        return {name: (int(right[subjects == name].sum()), int((subjects == name).sum())) for name in names}


def evaluate(
    bench: Workbench,
    recipe: Recipe,
    protocol: Protocol,
    *,
    baselines: Sequence[Baseline] = (),
    choose: Chooser | None = None,
    seed: int = 0,
) -> Outcome:
    """By default settings are chosen on the classifier's grid; a search passes its own ``choose``."""
    protocol = protocol.on(bench.dataset)
    splits = protocol.splits(bench.dataset)

    def select_on(name: str, train: Indices) -> Selection:
        return choose(name, train) if choose else select(bench, recipe, train, protocol.folds)

    def tested(split: Split, selection: Selection, prediction: Prediction) -> Round:
        others = {
            str(name): predict_baseline(name, bench, selection.recipe, split, protocol.folds, seed)
            for name in baselines
        }
        return Round(split, selection, prediction, others)

    rounds, name, train = [], splits[0].name, splits[0].train
    if protocol.name == "loso":
        for split in track(splits, "test subjects"):
            selection = select_on(split.name, split.train)
            rounds.append(
                tested(split, selection, predict_held_out(bench, selection.recipe, split, protocol.folds))
            )
        name, train = EVERYONE, np.arange(len(bench.labels))
    selection = select_on(name, train)
    model = fit(bench, selection.recipe, train, protocol.folds)
    if protocol.name != "loso":
        parts = [
            model.classify(bench.vectors(model.recipe, model.state, block))
            for block in blocks(splits[0].test)
        ]
        rounds.append(tested(splits[0], selection, Prediction.joined(parts)))
    return Outcome(bench, protocol, rounds, selection, model, train, bench.repairs(model.recipe.cleaning))
