"""What the movements say of two ways to group clips: a label shows in motion, and a subject in build."""

from collections.abc import Sequence

import numpy as np

from skelexp.skeleton import Array, Recording, lost_joints

_MOST_CLIPS, _MOST_FRAMES, _MOST_JOINTS = 400, 60, 40
_RIGID = 0.1  # the most that a bone's measured length varies within a clip


@np.errstate(all="ignore")
def shares(recordings: Sequence[Recording], *groupings: Sequence[str]) -> list[tuple[float, float]]:
    """For each grouping: how much of the differences in motion, and in limb lengths, it explains."""
    alike = [
        n for n, each in enumerate(recordings) if each.points.shape[2:] == recordings[0].points.shape[2:]
    ]
    sample = np.random.default_rng(0).permutation(alike)[:_MOST_CLIPS]
    clips = [_joints(recordings[n]) for n in sample]
    motion, build = np.array(list(map(_motion, clips))), _builds(clips)
    groups = [np.array(each)[sample] for each in groupings]
    return [(_explained(motion, each), _explained(build, each)) for each in groups]


def _joints(recording: Recording) -> np.ma.MaskedArray:
    points = recording.points[:: len(recording.points) // _MOST_FRAMES + 1, :, :_MOST_JOINTS]
    lost = lost_joints(points)
    person = lost.sum(axis=(0, 2)).argmin()
    return np.ma.masked_array(points[:, person], lost[:, person, :, None].repeat(points.shape[3], axis=2))


def _motion(joints: np.ma.MaskedArray) -> Array:
    """How far each joint moves about the body's centre, and the centre itself, in body sizes."""
    centre = joints.mean(axis=1, keepdims=True)
    spread = np.ma.concatenate([joints - centre, centre], axis=1).var(axis=0).sum(axis=1)
    return np.nan_to_num(np.log(np.ma.filled(spread / (joints - centre).var(), 0) + 1e-4), posinf=0)


def _builds(clips: Sequence[np.ma.MaskedArray]) -> Array:
    """(clips, links): the distances between joints that change least within clips, as bones do."""
    first, second = np.triu_indices(clips[0].shape[1], 1)
    lengths = [np.ma.sqrt(((joints[:, first] - joints[:, second]) ** 2).sum(axis=2)) for joints in clips]
    means = np.ma.array([each.mean(axis=0) for each in lengths])
    wobble = (np.ma.array([each.std(axis=0) for each in lengths]) / means).mean(axis=0).filled(np.inf)
    steadiest = np.argsort(wobble)[: clips[0].shape[1]]
    links = np.ma.log(means[:, steadiest[wobble[steadiest] < _RIGID]])
    return np.nan_to_num(((links - links.mean(axis=0)) / links.std(axis=0)).filled(0))


def _explained(values: Array, groups: np.ndarray) -> float:
    """The share of the variance that the groups explain beyond chance (epsilon squared)."""
    names, members = np.unique(groups, return_inverse=True)
    if len(names) >= len(values) or not values.var(axis=0).any():
        return 0.0
    means = np.array([values[members == n].mean(axis=0) for n in range(len(names))])
    left = ((values - means[members]) ** 2).sum() / (len(values) - len(names))
    return float(1 - left / values.var(axis=0, ddof=1).sum())
