"""What every representation is: clips -> signals -> vectors, with a state learned in between."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from skelexp.code_digest import is_builtin, modules_of
from skelexp.errors import ConfigError
from skelexp.options import Options
from skelexp.skeleton import Array, Cleaning, Clip, Indices, Layout
from skelexp.skeleton.arrays import as_clips

State = dict[str, Array]


@dataclass(kw_only=True)
class Representation(Options):
    """Subclass as a dataclass whose fields are the settings, and write ``signals`` and ``vectors``.

    The three steps are pure functions, so that their results can be reused across folds and trials.
    """

    group = "representation"

    name: ClassVar[str] = ""
    """Starts the names of its files, as in ``rad_d1``. By default the class name in lower case."""
    svm_defaults: ClassVar[Mapping[str, Any]] = {}
    """What ``auto`` means for the SVM's ``scaling``, ``multiclass``, ``log2_C`` and ``log2_gamma``."""
    signals_ignore: ClassVar[frozenset[str]] = frozenset()
    """Settings that ``signals`` does not read: a sweep over them computes the signals once. Not inherited."""
    learn_ignores: ClassVar[frozenset[str]] = frozenset()
    """Settings that neither ``signals`` nor ``learn`` reads. Not inherited."""
    module_digests: ClassVar[Mapping[str, str]] = {}
    """Of the user's modules behind this class, as they were when it was defined. A model keeps them."""

    layout: Layout | str | Sequence[str] | None = field(default=None, repr=False)
    """Only for ``fit`` and ``transform``; elsewhere the data set or the Recognizer gives the layout."""

    def __init_subclass__(cls) -> None:
        cls.name = vars(cls).get("name", cls.__name__.lower())
        if not is_builtin(cls):
            # These are promises about a parent's code, and a subclass may read any setting.
            cls.signals_ignore = vars(cls).get("signals_ignore", frozenset())
            cls.learn_ignores = vars(cls).get("learn_ignores", frozenset())
            cls.module_digests = modules_of(cls)

    def settings(self) -> dict[str, Any]:
        return {name: value for name, value in super().settings().items() if name != "layout"}

    def check(self, layout: Layout) -> None:
        """Raise ConfigError if these settings ask for joints that the layout lacks."""

    def require_joints(self, layout: Layout, **settings: Sequence[str | int]) -> None:
        """For ``check``: each keyword is a setting, and its value the joints that it names."""
        lacking = {key: [str(n) for n in names if not layout.has(n)] for key, names in settings.items()}
        if joints := [name for names in lacking.values() for name in names]:
            keys = " and ".join(self.key(key) for key, names in lacking.items() if names)
            raise ConfigError(
                f"{self.name} needs joints that the layout {layout.name} lacks: {', '.join(joints)}."
                f" Pick others with {keys}. Valid choices: {', '.join(layout.names)}"
            )

    def candidates(self, layout: Layout) -> Sequence[Self]:
        """The variants that ``auto`` settings stand for. Validation picks one; the first wins a tie."""
        return [self]

    def signals(self, clips: Sequence[Array], layout: Layout) -> Sequence[Array]:
        """One array for each cleaned clip of shape (frames, joints, axes), made from that clip alone."""
        raise NotImplementedError

    def signals_of(self, clips: Sequence[Clip], layout: Layout) -> Sequence[Array]:
        """Write this in place of ``signals`` to read the clips' times or confidences too."""
        return self.signals([clip.joints for clip in clips], layout)

    def learn(self, signals: Sequence[Array], labels: Indices, subjects: Indices) -> State:
        """What ``vectors`` needs to know of the training clips, such as bin ranges."""
        return {}

    def vectors(self, signals: Sequence[Array], state: State) -> Array:
        """(clips, features). A row depends on its own clip and the state alone."""
        raise NotImplementedError

    # As a scikit-learn transformer, on a list of clips as they were recorded.

    def fit(
        self, X: Sequence[ArrayLike], y: ArrayLike | None = None, groups: ArrayLike | None = None
    ) -> Self:
        """With nothing to validate on, ``auto`` settings take their first candidate."""
        clips, self.layout_ = as_clips(X, self.layout)
        self.check(self.layout_)
        self.axes_, self.variant_ = clips[0].joints.shape[2], self.candidates(self.layout_)[0]
        labels, subjects = (
            np.unique(np.zeros(len(clips)) if values is None else values, return_inverse=True)[1]
            for values in (y, groups)
        )
        self.state_ = self.variant_.learn(self._cleaned_signals(clips), labels, subjects)
        return self

    def transform(self, X: Sequence[ArrayLike]) -> Array:
        if not hasattr(self, "state_"):
            raise ConfigError(f"this {type(self).__name__} is not fitted yet; call fit first")
        return self.variant_.vectors(
            self._cleaned_signals(as_clips(X, self.layout_, self.axes_)[0]), self.state_
        )

    def fit_transform(
        self, X: Sequence[ArrayLike], y: ArrayLike | None = None, groups: ArrayLike | None = None
    ) -> Array:
        return self.fit(X, y, groups).transform(X)

    def _cleaned_signals(self, clips: Sequence[Clip]) -> Sequence[Array]:
        return self.variant_.signals_of(
            [Cleaning().apply(clip, self.layout_)[0] for clip in clips], self.layout_
        )

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import InputTags, Tags, TargetTags, TransformerTags

        inputs = InputTags(two_d_array=False, allow_nan=True)
        return Tags(None, TargetTags(required=False), transformer_tags=TransformerTags(), input_tags=inputs)
