"""The settings of ``representation=fusion``, and its three steps."""

import functools
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Literal

import numpy as np

from skelexp.errors import ConfigError
from skelexp.options import Between, unknown
from skelexp.representations.base import Representation, State
from skelexp.representations.fusion.blocks import BLOCKS
from skelexp.representations.fusion.body import Body
from skelexp.representations.fusion.compass import Floats
from skelexp.representations.fusion.motion import Motion, batches
from skelexp.representations.fusion.weighing import weigh
from skelexp.skeleton import Array, Indices, Layout

_SIDED = 2  # of the three kinds of feature in _either_hand


@dataclass(kw_only=True)
class Fusion(Representation):
    """``conf/representation/fusion.yaml`` explains each setting."""

    svm_defaults: ClassVar[Mapping[str, Any]] = {
        "scaling": "none",
        "multiclass": "ovr",
        "log2_C": (5, 5, 1),
        "log2_gamma": (-2, 0, 1),
    }
    signals_ignore = frozenset({"features"})

    blocks: Sequence[str] = tuple(BLOCKS)
    bins: Annotated[int, Between(1, 100)] = 3
    view: Literal["auto", "camera", "body"] = "auto"
    features: Annotated[int, Between(1, 1_000_000)] = 8000

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in self.blocks:
            if name not in BLOCKS:
                raise ConfigError(f"{self.key('blocks')}: {unknown('block', name, BLOCKS)}")
        if not self.blocks or len(set(self.blocks)) < len(self.blocks):
            raise ConfigError(f"{self.key('blocks')} must name one or more of {', '.join(BLOCKS)}, each once")

    def check(self, layout: Layout) -> None:
        if self.view == "body" and not _body(layout).can_turn:
            raise ConfigError(
                f"{self.key('view')}=body needs left_shoulder, right_shoulder and either head or hip_center,"
                f" which the layout {layout.name} lacks. Use {self.key('view')}=camera"
            )

    def candidates(self, layout: Layout) -> Sequence["Fusion"]:
        if self.view != "auto":
            return [self]
        return [
            self.replace(view=view) for view in (["camera", "body"] if _body(layout).can_turn else ["camera"])
        ]

    def signals(self, clips: Sequence[Array], layout: Layout) -> Sequence[Any]:
        """For each clip, an array of shape (kinds, features) from each block."""
        body = _body(layout)
        signals: list[tuple[Floats, ...]] = []
        for batch in batches(clips):
            motion = Motion(batch, body, self.view == "body", self.bins)
            parts = [_either_hand(BLOCKS[name](motion)) for name in self.blocks]
            signals.extend(zip(*parts, strict=True))
        return signals

    def learn(self, signals: Sequence[Any], labels: Indices, subjects: Indices) -> State:
        kinds = np.concatenate([np.indices(block.shape)[0] for block in signals[0]], axis=None)
        features = np.stack([np.concatenate(blocks, axis=None) for blocks in signals])
        return weigh(features, [block.size for block in signals[0]], kinds == _SIDED, labels, self.features)

    def vectors(self, signals: Sequence[Any], state: State) -> Array:
        kept = state["kept"].astype(np.intp)
        vectors = np.array([np.concatenate(blocks, axis=None)[kept] for blocks in signals], dtype=float)
        vectors -= state["centre"]
        vectors *= state["factor"]
        return vectors


def _either_hand(sides: Floats) -> Floats:
    """(clips, 3, features): what a clip shares with its mirror image, how much they differ, and which way.

    The first two are the same for a left-handed and a right-handed person. The third tells "raise the left
    arm" from "raise the right". A layout without left-right pairs has no mirror image, and only the first.
    """
    sides = sides.reshape(*sides.shape[:2], -1)
    if sides.shape[1] == 1:
        return sides
    difference = sides[:, 0] - sides[:, 1]
    return np.stack([sides[:, 0] + sides[:, 1], np.abs(difference), 0.7 * difference], axis=1)


def _body(layout: Layout) -> Body:
    return _body_of(json.dumps(layout.settings()))


@functools.lru_cache(maxsize=8)
def _body_of(settings: str) -> Body:
    return Body(Layout.from_settings(json.loads(settings)))
