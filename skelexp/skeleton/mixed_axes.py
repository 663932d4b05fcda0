"""A data set whose clips do not all have the same axis up, as where two tools recorded it."""

from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np

from skelexp.skeleton.clip import Dataset
from skelexp.skeleton.orientation import Orientation, in_words, postures, turned
from skelexp.skeleton.view import Axis, reshaped, steady_axis
from skelexp.wording import counted, some


def in_one_set_of_axes(dataset: Dataset) -> Dataset:
    """Turn the clips that are in other axes than most. A note names them.

    Labels only tell that a data set is mixed. Each clip's turn comes from its postures alone.
    """
    clips, layout = dataset.clips, dataset.layout
    axes = [steady_axis(clip, layout) for clip in clips]
    if len(counts := Counter(filter(None, axes))) < 2:
        return dataset
    usual = counts.most_common(1)[0][0]
    odd = _odd_ones(dataset, axes, usual)
    if not odd:
        return dataset
    doubted = {clips[index].subject for index in odd}
    sound = [clip for clip in clips if clip.subject not in doubted]
    if not sound:  # nobody can be trusted throughout, or there are no subjects
        odd_axes = {axes[index] for index in odd}
        sound = [clip for clip, axis in zip(clips, axes, strict=True) if axis not in odd_axes]
    orientation = Orientation.of([reshaped(clip, layout) for clip in sound], layout)
    if not len(orientation.known):
        return dataset
    result, changes = list(clips), defaultdict(list)
    for subject in doubted:
        own = [at for at, clip in enumerate(clips) if clip.subject == subject]
        shaped = [reshaped(clips[at], layout) for at in own]
        misfits = np.array([orientation.misfits(postures(clip, layout)) for clip in shaped])
        for at, clip, turn in zip(own, shaped, orientation.choose(misfits), strict=True):
            if turn is not None:
                result[at] = turned(clip, layout, turn)
                changes[in_words(turn)].append(at)
    notes = [
        f"Turned {counted(len(places), 'clip')} with other axes than the rest, to {words}:"
        f" {some(clips[at].name for at in sorted(places))}."
        for words, places in sorted(changes.items())
    ]
    return replace(dataset, clips=result, notes=[*dataset.notes, *notes])


def _odd_ones(dataset: Dataset, axes: list[Axis | None], usual: Axis) -> list[int]:
    """Clips that are not upright though their activity mostly is, and that are too many to be chance."""
    clips = dataset.clips
    upright = Counter(clip.label for clip, axis in zip(clips, axes, strict=True) if axis == usual)
    totals = Counter(clip.label for clip in clips)
    groups = defaultdict(list)
    for index, (clip, axis) in enumerate(zip(clips, axes, strict=True)):
        if axis not in (None, usual) and 3 * upright[clip.label] > totals[clip.label]:
            groups[clip.subject, axis].append(index)
    odd = []
    for (_, axis), group in groups.items():
        # Anyone may do an activity or two lying down, but not most of them, and nobody does it upside down.
        activities = {clips[index].label for index in group}
        if axis == (usual[0], -usual[1]) or 2 * len(activities) > max(len(upright), 2):
            odd += group
    return odd
