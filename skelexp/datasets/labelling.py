"""From the user's recordings to one data set: one layout, one spelling of each name, numbered labels."""

import dataclasses
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from skelexp.datasets.catalog import Reading
from skelexp.errors import DataError
from skelexp.formats.files import side_named
from skelexp.formats.joints import Match, match_joints
from skelexp.formats.table.recordings import spell_alike
from skelexp.skeleton import Clip, Dataset, Layout, Recording, natural_order
from skelexp.skeleton.people import main_person
from skelexp.wording import some


def labelled_dataset(
    name: str,
    origin: Path,
    recordings: Sequence[Recording],
    reading: Reading,
    layout: Layout | None,
    *,
    for_training: bool = True,
) -> Dataset:
    """For training, every clip needs a label, and a subject or split if any other has one."""
    if not recordings:
        raise DataError(reading.problems[0])
    recordings = sorted(recordings, key=lambda each: natural_order(each.name))
    shapes = Counter((tuple(each.layout.joints), each.points.shape[3]) for each in recordings)
    usual_joints, axes = shapes.most_common(1)[0][0]
    try:
        alike = [each for each in recordings if tuple(each.layout.joints) == usual_joints]
        samples = [main_person(each).joints for each in alike[:: len(alike) // 24 + 1]]
        usual = match_joints(usual_joints, layout, bones=alike[0].layout.bones, samples=samples)
    except DataError as error:
        raise DataError(f"{origin}: {error}") from None
    reading.notes += [*usual.notes, *dict.fromkeys(note for each in recordings for note in each.notes)]
    facts = _spelt_alike(recordings, reading.notes)
    numbers, class_names = _number_labels(facts)
    given = {role for each in facts for role, value in each.items() if value}
    required = ({"label"} | given & {"subject", "split"}) if for_training else set()
    matches = {usual_joints: usual}
    for recording, own in zip(recordings, facts, strict=True):
        try:
            if (joints := tuple(recording.layout.joints)) not in matches:
                matches[joints] = match_joints(joints, usual.layout)
            clip = reading.main_person(recording)
            reading.clips.append(_finish(clip, own, matches[joints], axes, numbers, required))
        except DataError as error:
            line = f", line {recording.first_line}" if recording.first_line else ""
            reading.problems.append(f"{recording.source}{line}: {error}")
    present = sorted({clip.label for clip in reading.clips} - {0})
    names = {number: class_names[number] for number in present}
    return reading.dataset(name, origin, usual.layout, names)


def _spelt_alike(recordings: Sequence[Recording], notes: list[str]) -> list[dict[str, str]]:
    facts = [{"subject": "", "label": "", **each.facts} for each in recordings]
    for role in ("subject", "label"):
        spelt = spell_alike(Counter(each[role] for each in facts))
        if merged := [f"{odd!r} as {usual!r}" for odd, usual in spelt.items() if odd != usual]:
            notes.append(f"Read the {role} {some(merged)}.")
        for each in facts:
            each[role] = spelt[each[role]]
    return facts


def _number_labels(facts: Sequence[Mapping[str, str]]) -> tuple[dict[str, int], dict[int, str]]:
    names = {each["label"]: each.get("label_name") for each in facts if each["label"]}
    if all(label.isascii() and label.isdecimal() and len(label) < 10 and int(label) for label in names):
        numbers = {label: int(label) for label in names}
    else:
        order = sorted(names, key=lambda label: natural_order(label.casefold()))
        numbers = {label: number for number, label in enumerate(order, 1)}
    return numbers, {numbers[label]: name or label for label, name in names.items()}


def _finish(
    clip: Clip, facts: Mapping[str, str], match: Match, axes: int, numbers: dict[str, int], required: set[str]
) -> Clip:
    if clip.joints.shape[2] != axes:
        raise DataError(f"it is {clip.joints.shape[2]}D, but most clips are {axes}D")
    for role in sorted(required):
        if not facts.get(role):
            raise DataError(
                f"clip {clip.name} has no {role}. Give it in a {role} column, the path or a manifest"
            )
    is_test = side_named(facts.get("split", ""))
    if "split" in required and is_test is None:
        raise DataError(f"the split must be train or test, not {facts['split']!r}")
    return dataclasses.replace(
        clip,
        joints=clip.joints.take(match.columns, axis=1),
        label=numbers.get(facts["label"], 0),
        subject=facts["subject"] or None,
        is_test=is_test,
    )
