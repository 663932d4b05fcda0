"""Recordings in the joints that a model expects."""

from dataclasses import replace
from pathlib import Path

from skelexp.datasets.recording import catalog_of, read_recording
from skelexp.errors import DataError
from skelexp.formats.files import find_files
from skelexp.formats.joints import match_joints
from skelexp.model.trained import Model
from skelexp.skeleton import Dataset, Layout
from skelexp.skeleton.builtin import builtin_layouts

_RECORDINGS = r"(?!(manifest|labels|metadata|actionLabel)\.).*\.(txt|[ct]sv|mat|skeleton)"


def recordings_at(path: Path) -> list[Path]:
    if found := find_files(path, _RECORDINGS) if path.is_dir() else [path]:
        return found
    raise DataError(f"{path}: found no .txt, .csv, .tsv, .mat or .skeleton file")


def read_for(model: Model, path: Path) -> Dataset:
    if path.is_fifo():
        raise DataError(f"{path} is a pipe. Save it as a file, or give - to read standard input as a stream")
    dataset = read_recording(path, None if catalog_of(path) else model.layout)
    if (axes := dataset.clips[0].joints.shape[2]) != model.axes:
        raise DataError(f"{path}: it is {axes}D, but the model is {model.axes}D")
    if dataset.layout.joints == model.layout.joints:
        return dataset
    try:
        match = match_joints(dataset.layout.joints, model.layout)
    except DataError as error:
        if _renames(model.layout, dataset.layout):
            note = f"Joints with no names were taken in the order of the model's layout, {model.layout.name}."
            return replace(dataset, layout=model.layout, notes=[*dataset.notes, note])
        raise DataError(f"{path} ({dataset.layout.name}) does not suit the model: {error}") from None
    clips = [replace(clip, joints=clip.joints[:, match.columns]) for clip in dataset.clips]
    return replace(dataset, clips=clips, layout=model.layout, notes=[*dataset.notes, *match.notes])


def _renames(own: Layout, published: Layout) -> bool:
    """In a run, a user's layout gives the joints of a fixed format other names in the same order."""
    return own.name not in builtin_layouts() and len(own.joints) == len(published.joints)
