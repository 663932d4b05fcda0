"""What fusion's blocks and settings add, how it does on poorer recordings, and each block's spread.

    python benchmarks/ablation.py [blocks] [settings] [recordings] [spreads]

Accuracies are percent right under each set's usual protocol, with tuning nested inside.
"""

import sys
from dataclasses import replace

import numpy as np
from contenders import load, ours, usual_protocol
from scipy.spatial.transform import Rotation
from tabulate import tabulate
from threadpoolctl import threadpool_limits

from skelexp import Fusion, Layout
from skelexp.representations.fusion.blocks import BLOCKS
from skelexp.representations.fusion.body import Body
from skelexp.representations.fusion.explanation import TOPICS
from skelexp.skeleton import Cleaning
from skelexp.skeleton.builtin import builtin_layout

VARIED = ("msr_daily", "msr_action3d", "nucla", "sbu")
KINECT_SETS = ("msr_daily", "msr_action3d", "utkinect")

KINECT, OPENNI = builtin_layout("kinect_v1"), builtin_layout("openni_15")
AS_OPENNI = [{"neck": "shoulder_center", "torso": "spine"}.get(name, name) for name in OPENNI.joints]
UPPER = Layout(name="upper", joints=KINECT.joints[2:12], bones=KINECT.bones[2:11], pairs=KINECT.pairs[:4])
LIMBS = [[5, 6, 7], [9, 10, 11], [13, 14, 15], [17, 18, 19]]


def thinned(joints, frames):
    return joints[np.linspace(0, len(joints) - 1, min(frames, len(joints))).round().astype(int)]


def mirrored(joints):
    return joints[:, KINECT.mirror_order] * [-1, 1, 1]


def turned(joints, axis, rng):
    return joints @ Rotation.from_euler(axis, rng.uniform(-np.pi, np.pi)).as_matrix()


def without_a_limb(joints, rng):
    joints = joints.copy()
    joints[:, rng.choice(LIMBS)] = np.nan
    return joints


# A layout, and what happens to each clip.
POORER = {
    "as recorded": (KINECT, lambda x, rng: x),
    "15 joints, 8 to 35 frames": (
        OPENNI,
        lambda x, rng: KINECT.weights(AS_OPENNI) @ thinned(x, rng.integers(8, 36)),
    ),
    "8 frames": (KINECT, lambda x, rng: thinned(x, 8)),
    "2D": (KINECT, lambda x, rng: x[..., :2]),
    "upper body, 10 joints": (UPPER, lambda x, rng: x[:, 2:12]),
    "no joint names or bones": (Layout.numbered(20), lambda x, rng: x),
    "2D, no names, each picture rotated": (Layout.numbered(20), lambda x, rng: turned(x, "z", rng)[..., :2]),
    "millimetres, x forward, z up": (KINECT, lambda x, rng: 1000 * x[..., [2, 0, 1]]),
    "half of the clips mirrored": (KINECT, lambda x, rng: mirrored(x) if rng.integers(2) else x),
    "half of the clips without one limb": (
        KINECT,
        lambda x, rng: without_a_limb(x, rng) if rng.integers(2) else x,
    ),
    "each clip from a random side": (KINECT, lambda x, rng: turned(x, "y", rng)),
}


def percent(fusion, dataset):
    return ours(dataset, fusion, usual_protocol(dataset)).percent


def variants(fusions):
    rows = [[title, *(percent(fusion, load(name)) for name in VARIED)] for title, fusion in fusions.items()]
    return rows, VARIED


def blocks():
    usual = Fusion().blocks
    groups = {f"without `{'`, `'.join(b for b in usual if b in group)}`": group for group in TOPICS.values()}
    rest = {title: [block for block in usual if block not in group] for title, group in groups.items()}
    return variants({"all": Fusion()} | {title: Fusion(blocks=names) for title, names in rest.items()})


def settings():
    changes = [("view", "camera"), ("view", "body"), ("bins", 1), ("bins", 6)]
    return variants({f"`{key}={value}`": Fusion(**{key: value}) for key, value in changes})


def recordings():
    def degraded(dataset, layout, change):
        rng, repair = np.random.default_rng(0), Cleaning(body_size=False)
        changed = [change(repair.apply(clip, KINECT)[0].joints, rng) for clip in dataset.clips]
        clips = [
            replace(clip, joints=joints, frame_ids=None, times=None, confidences=None)
            for clip, joints in zip(dataset.clips, changed, strict=True)
        ]
        return replace(dataset, clips=clips, layout=layout)

    rows = [
        [title, *(percent(Fusion(), degraded(load(name), *how)) for name in KINECT_SETS)]
        for title, how in POORER.items()
    ]
    return rows, KINECT_SETS


def spreads():
    """A block alone should put clips at a mean squared distance near 1. If not, multiply its ``spread``."""

    def spread(block, dataset):
        if not BLOCKS[block].extent(Body(dataset.layout)):
            return None
        clips = [Cleaning().apply(clip, dataset.layout)[0] for clip in dataset.clips[::3]]
        return 2 * np.var(Fusion(blocks=[block]).signals_of(clips, dataset.layout), axis=0).sum()

    names = (*VARIED, "signtube")
    return [[block, *(spread(block, load(name)) for name in names)] for block in BLOCKS], names


if __name__ == "__main__":
    parts = {part.__name__: part for part in (blocks, settings, recordings, spreads)}
    if not set(sys.argv[1:]) <= set(parts):
        sys.exit(__doc__)
    with threadpool_limits(1):
        for name in sys.argv[1:] or parts:
            rows, sets = parts[name]()
            print(tabulate(rows, [name, *sets], "github", floatfmt=".1f"), end="\n\n", flush=True)
