"""One data set, and everything computed from it that a later fold, trial or run can reuse."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from skelexp.classifiers.base import Examples, Fold
from skelexp.classifiers.scaling import Scaler
from skelexp.errors import DataError
from skelexp.evaluation.cache import Cache
from skelexp.evaluation.splits import Split, subject_numbers, validation_folds
from skelexp.model.recipe import Recipe
from skelexp.representations.base import State
from skelexp.skeleton import Array, Cleaning, Clip, Dataset, Indices, Repairs


def feature_key(recipe: Recipe, ignoring: frozenset[str] = frozenset()) -> tuple[type, str]:
    """Equal for recipes that give the same features."""
    read = {name: value for name, value in recipe.representation.settings().items() if name not in ignoring}
    return type(recipe.representation), repr((read, recipe.cleaning))


class Workbench:
    """Whatever is learned here is keyed by the clips that it was learned from, so reuse cannot leak."""

    def __init__(self, dataset: Dataset, cache_mb: float = 256) -> None:
        self.dataset = dataset
        self.labels, self.subjects = dataset.labels, subject_numbers(dataset)
        self.activities = np.unique(self.labels)
        self._cache = Cache(cache_mb)

    def check(self, recipe: Recipe) -> None:
        """Refuse settings that do not suit this data."""
        recipe.representation.check(self.dataset.layout)
        recipe.svm.check(self.dataset.class_names)

    def folds(self, train: Indices, most: int) -> list[Split]:
        return validation_folds(train, self.subjects, self.labels, most)

    def cleaned(self, cleaning: Cleaning) -> tuple[list[Clip], Repairs]:
        def clean() -> tuple[list[Clip], Repairs]:
            clips, total = [], Repairs()
            for clip in self.dataset.clips:
                try:
                    cleaned, repairs = cleaning.apply(clip, self.dataset.layout)
                except DataError as error:
                    raise DataError(f"{clip.source or clip.name}: {error}") from None
                clips.append(cleaned)
                total += repairs
            return clips, total

        return self._cache.get("cleaned", repr(cleaning), clean)

    def _signals(self, recipe: Recipe, clips: Indices) -> Sequence[Array]:
        representation = recipe.representation
        signals = self._cache.get(
            "signals",
            feature_key(recipe, representation.signals_ignore),
            lambda: representation.signals_of(self.cleaned(recipe.cleaning)[0], self.dataset.layout),
        )
        return [signals[index] for index in clips]

    def state(self, recipe: Recipe, train: Indices) -> State:
        representation = recipe.representation
        return self._cache.get(
            "state",
            (feature_key(recipe, representation.learn_ignores), train.tobytes()),
            lambda: representation.learn(
                self._signals(recipe, train), self.labels[train], self.subjects[train]
            ),
        )

    def vectors(self, recipe: Recipe, state: State, clips: Indices) -> Array:
        """Features before scaling."""

        def make(chosen: Indices) -> Array:
            vectors = np.asarray(
                recipe.representation.vectors(self._signals(recipe, chosen), state), dtype=float
            )
            # LIBSVM would accept NaN in silence.
            for row in np.flatnonzero(~np.isfinite(vectors.sum(axis=1))):
                clip = self.dataset.clips[chosen[row]]
                raise DataError(
                    f"{clip.source or clip.name}: {recipe.representation.name} gave NaN or infinity"
                )
            return vectors

        if state:
            return make(clips)
        # Nothing was learned, so every fold shares the same rows.
        return self._cache.get("vectors", feature_key(recipe), lambda: make(np.arange(len(self.labels))))[
            clips
        ]

    def scaled(self, recipe: Recipe, split: Fold) -> tuple[Array, Array]:
        """What a classifier sees of both sides, with everything learned from the training side."""
        vectors = self.vectors(
            recipe, self.state(recipe, split.train), np.concatenate([split.train, split.test])
        )
        scaled = Scaler.fit(recipe.svm.scaling, vectors[: len(split.train)])(vectors)
        return scaled[: len(split.train)], scaled[len(split.train) :]

    def examples(self, recipe: Recipe) -> Examples:
        features = feature_key(recipe), recipe.svm.scaling
        return Examples(
            self.labels,
            self.activities,
            scaled=partial(self.scaled, recipe),
            kept=lambda key, make: self._cache.get("classifier", (features, key), make),
        )
