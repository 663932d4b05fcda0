"""What ``skelexp check`` says of a data set."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from skelexp.display.terminal import printable, table
from skelexp.skeleton import Dataset, natural_order
from skelexp.wording import counted, some

_SUBJECTS_A_TABLE = 16


def overview(dataset: Dataset) -> list[tuple[str, str]]:
    clips, layout = dataset.clips, dataset.layout
    people = len({clip.subject for clip in clips})
    subjects = counted(people, "subject") if dataset.has_subjects else "no subjects given"
    labels = len(dataset.class_names)
    activities = counted(labels, "activity") if labels else "no labels given"
    counts = f"{counted(len(clips), 'clip')}, {activities}, {subjects}"
    origin = f", from {dataset.origin}" if dataset.origin else ""
    facts = [("Data", f"{dataset.title}: {counts}{origin}")]
    if dataset.credit:
        facts.append(("Credit", dataset.credit))
    if clips:
        frames, tested = [len(clip.joints) for clip in clips], sum(bool(clip.is_test) for clip in clips)
        split = f"{len(clips) - tested} training clips, {tested} test clips"
        facts += [
            ("Layout", f"{layout.name}: {len(layout.joints)} joints in {clips[0].joints.shape[2]}D"),
            ("Frames", f"{min(frames)} to {max(frames)} a clip, median {np.median(frames):g}"),
            ("Split", split if dataset.has_split else "none given, so runs use protocol=loso"),
        ]
    if others := sorted({name for clip in clips for name in clip.facts}):
        facts.append(("Columns", f"{some(others, 12)} (protocol.by= holds out each value of one)"))
    return facts + [("Note", note) for note in dataset.notes]


def census(dataset: Dataset) -> str:
    """Clips by activity and subject, in as many tables as fit a terminal."""
    counts = Counter((clip.label, clip.subject) for clip in dataset.clips)
    totals = Counter(clip.label for clip in dataset.clips)
    tested = {clip.subject for clip in dataset.clips if clip.is_test}
    subjects = sorted({subject for _, subject in counts if subject is not None}, key=natural_order)
    tables = []
    for start in range(0, max(len(subjects), 1), _SUBJECTS_A_TABLE):
        shown = subjects[start : start + _SUBJECTS_A_TABLE]
        rows = [
            [label, name, totals[label], *(counts[label, subject] or "." for subject in shown)]
            for label, name in dataset.class_names.items()
        ]
        heads = [f"{subject}*" if subject in tested else subject for subject in shown]
        tables.append(table(rows, ["", "activity", "clips", *heads]))
    key = "Clips by activity and subject" if subjects else "Clips by activity"
    if tested - {None}:
        key += " (* is a test subject)"
    return f"{key}\n" + "\n\n".join(tables)


def listing(title: str, messages: Sequence[str]) -> str:
    return "\n".join([f"{title} ({len(messages)})", *(f"  {printable(message)}" for message in messages)])
