"""The course's rows of ``frame joint x y z``."""

from pathlib import Path

from skelexp.formats.frames import stack_frames
from skelexp.formats.public.text import kinect_recording, text_format
from skelexp.formats.rows import read_rows
from skelexp.skeleton import Layout, Recording

ROW = "frame joint x y z"


def read(path: Path, *, only_kinect: bool = False) -> list[Recording]:
    rows = read_rows(path, 5, ROW)
    frames, joints, count = rows.whole(0, "frame"), rows.whole(1, "joint") - 1, 20
    # Another sensor's skeleton has its last joint in every frame. Anything else is a damaged Kinect file.
    if not only_kinect and 1 < joints.max() + 1 == len(joints) / len(set(frames.tolist())) < len(joints):
        count = int(joints.max()) + 1
    if (outside := (joints < 0) | (joints >= count)).any():
        row = outside.argmax()
        raise rows.error(row, f"joint {joints[row] + 1} is not between 1 and {count}")
    names = [str(number + 1) for number in range(count)]
    points, ids = stack_frames(rows, frames, joints, rows.values[:, 2:], names, complete=True)
    other = {} if count == 20 else {"layout": Layout.numbered(count)}
    return [kinect_recording(path, points[:, None], frame_ids=ids, **other)]


FORMAT = text_format("the course's rows", 5, read)
