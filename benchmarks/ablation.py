"""What each of fusion's blocks and settings adds, and how fusion does on poorer recordings.

    python benchmarks/ablation.py [--parts blocks settings data] [--sets course ...]

Every figure is percent right under protocol=loso, with tuning nested inside.
"""

import argparse
from dataclasses import replace

import numpy as np
from contenders import SETS, outcome, percent
from scipy.spatial.transform import Rotation
from threadpoolctl import threadpool_limits

from skelexp import Fusion, Layout
from skelexp.skeleton import Cleaning
from skelexp.skeleton.builtin import builtin_layout

KINECT, OPENNI = builtin_layout("kinect_v1"), builtin_layout("openni_15")
AS_OPENNI = [{"neck": "shoulder_center", "torso": "spine"}.get(name, name) for name in OPENNI.joints]
UPPER = Layout(name="upper", joints=KINECT.joints[2:12], bones=KINECT.bones[2:11], pairs=KINECT.pairs[:4])


def thinned(joints, frames):
    return joints[np.linspace(0, len(joints) - 1, min(frames, len(joints))).round().astype(int)]


def mirrored(joints):
    return joints[:, KINECT.mirror_order] * [-1, 1, 1]


def turned(joints, rng):
    return joints @ Rotation.from_euler("y", rng.uniform(-np.pi, np.pi)).as_matrix()


# A layout, and what happens to each clip.
POORER = {
    "15 joints, 8 to 35 frames": (
        OPENNI,
        lambda x, rng: KINECT.weights(AS_OPENNI) @ thinned(x, rng.integers(8, 36)),
    ),
    "8 frames": (KINECT, lambda x, rng: thinned(x, 8)),
    "2D": (KINECT, lambda x, rng: x[..., :2]),
    "upper body, 10 joints": (UPPER, lambda x, rng: x[:, 2:12]),
    "no joint names or bones": (Layout.numbered(20), lambda x, rng: x),
    "millimetres, x forward, z up": (KINECT, lambda x, rng: 1000 * x[..., [2, 0, 1]]),
    "half of the clips mirrored": (KINECT, lambda x, rng: mirrored(x) if rng.integers(2) else x),
    "each clip from a random side": (KINECT, turned),
}


def degraded(dataset, layout, change):
    rng, repair = np.random.default_rng(0), Cleaning(body_size=False)
    clips = [
        replace(clip, joints=change(repair.apply(clip, KINECT)[0].joints, rng), frame_ids=None)
        for clip in dataset.clips
    ]
    return replace(dataset, clips=clips, layout=layout)


def rows(part, datasets):
    """Each row's title, representation and data sets."""
    camera = Fusion(view="camera")
    if part == "blocks":
        yield "all blocks", camera, datasets
        for block in camera.blocks:
            yield (
                f"without `{block}`",
                camera.replace(blocks=[b for b in camera.blocks if b != block]),
                datasets,
            )
        for block in camera.blocks:
            yield f"`{block}` alone", camera.replace(blocks=[block]), datasets
    elif part == "settings":
        for key, value in [("view", "body"), ("bins", 1), ("bins", 6), ("features", 2000)]:
            yield f"`{key}={value}`", camera.replace(**{key: value}), datasets
    else:
        for title, how in POORER.items():
            yield title, Fusion(), [degraded(dataset, *how) for dataset in datasets]


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    for option, choices in (("--parts", ["blocks", "settings", "data"]), ("--sets", list(SETS))):
        parser.add_argument(option, nargs="+", choices=choices, default=choices)
    args = parser.parse_args()
    loaded = [SETS[name]().load() for name in args.sets]
    for part in args.parts:
        print(f"\n| {part} | {' | '.join(args.sets)} | mean |\n|{'---|' * (len(loaded) + 2)}")
        for title, representation, datasets in rows(part, loaded):
            scores = [outcome(dataset, representation, "loso").scores for dataset in datasets]
            cells = [percent(each.truth, each.predicted) for each in scores]
            print(f"| {title} |", *(f"{cell:.1f} |" for cell in [*cells, np.mean(cells)]), flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
