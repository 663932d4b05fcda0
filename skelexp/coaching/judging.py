"""A model's verdicts on attempts that it has recognised."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from skelexp.coaching.attempts import Attempts, curves_of, sways_of
from skelexp.skeleton import Clip

if TYPE_CHECKING:
    from skelexp.model.trained import Model

NO_VERDICT = {"quality": None, "advice": None}


@dataclass(frozen=True)
class Judgement:
    """All that a model says of one clip."""

    label: int
    confidence: float
    familiarity: float
    quality: float | None = None
    advice: Sequence[str] = ()

    def row(self, model: "Model", threshold: float) -> dict[str, Any]:
        """Under the threshold of familiarity there is no label, and so no verdict."""
        known = self.familiarity >= threshold
        row = model.verdict(self.label, self.confidence) if known else model.verdict(None, None)
        return row | self.verdict(model, threshold) | {"familiarity": round(self.familiarity, 4)}

    def verdict(self, model: "Model", threshold: float) -> dict[str, Any]:
        if not model.coaches:
            return {}
        if self.quality is None or self.familiarity < threshold:
            return dict(NO_VERDICT)
        return {"quality": round(self.quality, 4), "advice": "; ".join(self.advice)}


def judged(model: "Model", clip: Clip, label: int | None = None) -> Judgement:
    """For a clip in the model's axes, not yet cleaned. A timeline gives the ``label`` that it found."""
    cleaned = model.cleaned([clip])
    vectors = model.vectors(cleaned)
    prediction, familiarities = model.recognise(cleaned, vectors)
    familiarity = float(familiarities[0]) if label is None else 1.0
    label, confidence = int(prediction.labels[0]) if label is None else label, float(prediction.confidence[0])
    if not (coach := model.coaches.get(label)):
        return Judgement(label, confidence, familiarity)
    verdicts = coach.judge(
        Attempts(model.scaler(vectors), sways_of(cleaned), curves_of([clip], model.layout))
    )
    advice = [coach.phrases[column] for column in np.flatnonzero(verdicts.advice[0])]
    # The coach knows what poor attempts are like, so with one activity it alone decides.
    if len(model.classes) > 1 or not familiarity:
        familiarity = min(familiarity, float(verdicts.familiarity[0]))
    else:
        familiarity = float(verdicts.familiarity[0])
    return Judgement(label, confidence, familiarity, float(verdicts.quality[0]), advice)


def verdict_on(model: "Model", stretch: Clip, label: int | None, threshold: float) -> dict[str, Any]:
    """The columns of quality and advice for a stretch that a timeline found, if the model has any."""
    if not model.coaches:
        return {}
    if label is None:
        return dict(NO_VERDICT)
    # A stretch's ends are only estimates, which alone makes it less familiar.
    return judged(model, stretch, label).verdict(model, threshold / 2)
