from types import SimpleNamespace

import numpy as np
import pytest

from skelexp.skeleton.builtin import builtin_layout


def row(*values):
    return " ".join(map(str, values)) + "\n"


def points(frames=3, joints=20, axes=3, seed=0):
    return np.random.default_rng(seed).uniform(0.5, 3, (frames, joints, axes)).round(3)


def course(clip):
    return "".join(row(t + 1, j + 1, *clip[t, j]) for t, j in np.ndindex(clip.shape[:2]))


def action3d(clip):
    return "".join(row(*point, 1) for point in clip.reshape(-1, 3))


def daily(frames):
    """Each frame is a list of poses."""
    body = (
        row(40 * len(poses)) + "".join(row(*p, 1) + row(0.5, 0.5, 9000, 1) for pose in poses for p in pose)
        for poses in frames
    )
    return row(len(frames), 20) + "".join(body)


def ntu(frames):
    """Each frame is a dictionary of poses by body id."""
    text = row(len(frames))
    for bodies in frames:
        text += row(len(bodies))
        for body, pose in bodies.items():
            text += row(body, *[0] * 9) + row(25) + "".join(row(*point, *[2] * 9) for point in pose)
    return text


def frame_rows(clip, starts):
    return "".join(row(*start, *pose.ravel()) for start, pose in zip(starts, clip, strict=True))


def long(clips, joints=None):
    """``clips`` maps (clip, subject, label) to an array."""
    axes = next(iter(clips.values())).shape[2]
    joints = joints or builtin_layout("kinect_v1").joints
    rows = [["clip", "subject", "label", "frame", "joint", *"xyz"[:axes]]]
    rows += [
        [*facts, t + 1, joints[j], *clip[t, j]]
        for facts, clip in clips.items()
        for t, j in np.ndindex(clip.shape[:2])
    ]
    return "".join(",".join(map(str, cells)) + "\n" for cells in rows)


def wide(clip, joints=None, form="{joint}_{axis}"):
    joints = joints or builtin_layout("kinect_v1").joints
    header = [
        form.format(joint=joint, axis=axis, AXIS=axis.upper())
        for joint in joints
        for axis in "xyz"[: clip.shape[2]]
    ]
    return "".join(",".join(map(str, cells)) + "\n" for cells in [header, *clip.reshape(len(clip), -1)])


@pytest.fixture(scope="session")
def make():
    """Made-up clips, and their text in each format."""
    return SimpleNamespace(
        **{f.__name__: f for f in (points, course, action3d, daily, ntu, frame_rows, long, wide)}
    )


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write
