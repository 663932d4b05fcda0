"""Any data set as the long table that ``dataset=csv`` reads."""

from collections.abc import Iterator

import numpy as np

from skelexp.display.sheets import csv_bytes
from skelexp.skeleton import Dataset


def long_table(dataset: Dataset) -> Iterator[bytes]:
    """The header, then each clip's rows. Coordinates are exact, and as they were before cleaning."""
    axes = "xyz"[: dataset.clips[0].joints.shape[2]]
    yield csv_bytes([["clip", "subject", "label", "label_name", "split", "frame", "joint", *axes]])
    for clip in dataset.clips:
        side = {None: "", False: "train", True: "test"}[clip.is_test]
        facts = clip.name, clip.subject, clip.label, dataset.class_names[clip.label], side
        ids = clip.frame_numbers
        # UTKinect repeats frame numbers, which a table may not.
        if (np.diff(ids) <= 0).any():
            ids = np.arange(1, len(clip.joints) + 1)
        yield csv_bytes(
            (*facts, frame, joint, *point)
            for frame, pose in zip(ids.tolist(), clip.joints.tolist(), strict=True)
            for joint, point in zip(dataset.layout.joints, pose, strict=True)
        )
