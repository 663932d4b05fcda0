"""Fusion in words, as Markdown for a report."""

from collections.abc import Sequence

from skelexp.representations.fusion.blocks import BLOCKS
from skelexp.representations.fusion.poses import STEPS

_VIEWS = {
    "both": "Some blocks read it in the camera's axes, and others after turning it to face the front.",
    "camera": "It keeps the camera's axes.",
    "body": "It is then turned to face the front.",
    "auto": "Validation decides whether it keeps the camera's axes or is turned to face the front.",
}

_BY_CONSTANTS = """\
The blocks are joined with fixed weights $w_b$, so the squared distance between two clips is

$$d^2(x, y) = \\sum_b w_b \\, \\| f_b(x) - f_b(y) \\|^2 ,$$

where $f_b$ gives the features of block $b$. A large block is first shortened by adding its features \
together with fixed random signs, which nearly keeps distances. No weight is fitted in this study."""

_BY_RANK = """\
Every block is given the same variance over the training clips. The features are then ranked and weighted by \
the share of their variance that lies between activities, and the best {most:,} are kept."""


def explained(blocks: Sequence[str], view: str, features: int | str) -> str:
    return "\n\n".join(
        [
            f"A clip is centred, divided by the size of the body and resampled to {STEPS} steps (a long clip"
            f" to more). {_VIEWS[view]} Blocks of features, most of them soft histograms, then measure"
            f" {'; '.join(BLOCKS[name].words for name in blocks)}.",
            "Each block is computed on the clip and on its mirror image. The sum of the two results and the"
            " size of their difference are the same for left- and right-handed people, and the difference"
            " itself tells the sides apart.",
            _BY_CONSTANTS if features == "all" else _BY_RANK.format(most=features),
        ]
    )
