"""Choosing among the people in a recording."""

from dataclasses import replace

import numpy as np

from skelexp.skeleton.cleaning import lost_joints
from skelexp.skeleton.clip import Array, Clip
from skelexp.skeleton.recording import Recording


def each_person(recording: Recording) -> list[Clip]:
    """A clip for each body, as long as the recording. A body is lost where it is absent."""
    if recording.tracks is None and recording.points.shape[1] > 1:
        recording = _linked(recording)
    return [recording.person(index) for index in range(recording.points.shape[1])]


def main_person(recording: Recording) -> Clip:
    """The body whose joints travel farthest."""
    people = each_person(recording)
    return max(people, key=lambda clip: _travel(clip.joints)) if len(people) > 1 else people[0]


@np.errstate(all="ignore")
def _linked(recording: Recording) -> Recording:
    """Each body takes the place that was last seen nearest to it."""
    from scipy.optimize import linear_sum_assignment

    present = ~np.isnan(recording.points).all(axis=(2, 3))
    centres = np.nan_to_num(np.median(recording.points, axis=2)).clip(-1e12, 1e12)
    last_seen = centres[present.sum(axis=1).argmax()].copy()
    order = np.empty(present.shape, dtype=np.intp)
    for frame, here in enumerate(present):
        distances = np.linalg.norm(last_seen[:, None] - centres[frame], axis=2) * here
        order[frame] = linear_sum_assignment(distances)[1]
        last_seen[here[order[frame]]] = centres[frame, order[frame]][here[order[frame]]]
    places = np.arange(len(order))[:, None], order
    confidences = None if recording.confidences is None else recording.confidences[places]
    tracks = [str(number + 1) for number in range(order.shape[1])]
    return replace(recording, points=recording.points[places], confidences=confidences, tracks=tracks)


@np.errstate(all="ignore")  # the audit reports absurd coordinates
def _travel(joints: Array) -> float:
    joints = joints[~np.isnan(joints).all(axis=(1, 2))]
    seen = np.where(lost_joints(joints)[..., None], np.nan, joints)
    return float(np.nansum(np.linalg.norm(np.diff(seen, axis=0), axis=2)))
