"""The data, the protocol, and how to repeat the work."""

from skelexp.display.summary import NO_SUBJECTS
from skelexp.evaluation.splits import Folds, shared_subjects
from skelexp.report.document import Cite, Code, Section, Text
from skelexp.report.findings import Findings
from skelexp.report.words import layout_words, listed, symbol
from skelexp.skeleton import Dataset, Indices, natural_order
from skelexp.wording import counted, score_title

_LIBRARIES = {"skelexp": "skelexp", "python": "Python", "libsvm-official": "LIBSVM", "numpy": "NumPy"}


def _named(dataset: Dataset) -> Text:
    if dataset.synthetic and dataset.name == "demo":
        return Text("The demonstration set")
    if not dataset.credit:
        return Text(f"The data set “{dataset.name.removeprefix('csv-').removeprefix('files-')}”")
    source = Cite(f"{dataset.credit.rstrip('.')}.")
    title = dataset.credit.partition(" (")[0] if " (" in dataset.credit else f"“{dataset.name}”"
    return Text("The course's subset of " if dataset.name == "course" else "The data set ", title, source)


def data(findings: Findings) -> Section:
    dataset = findings.dataset
    frames = [len(clip.joints) for clip in dataset.clips]
    _, joints, axes = dataset.clips[0].joints.shape
    text = f" has {len(dataset.clips):,} clips of {counted(len(dataset.class_names), 'activity')}"
    if dataset.has_subjects:
        text += f" by {counted(len({clip.subject for clip in dataset.clips}), 'subject')}"
    if len(dataset.class_names) <= 12:
        text += f": {listed(dataset.class_names.values())}"
    length = f"{min(frames):,} to {max(frames):,}" if min(frames) < max(frames) else f"{frames[0]:,}"
    body = layout_words(dataset.layout.name, joints)
    text += f". A clip has {length} frames, each with the {axes}D positions of {body}."
    if dataset.synthetic:
        text += " The clips are synthetic: they were generated, not recorded."
    # A synthetic set's first note is about this machine, and one that names a setting is advice to the user.
    notes = [note for note in (dataset.notes[1:] if dataset.synthetic else dataset.notes) if "=" not in note]
    return Section("Data", [Text(_named(dataset), text), *([Text(" ".join(notes))] if notes else [])])


def _subjects(findings: Findings, clips: Indices) -> list[str]:
    return sorted({findings.dataset.clips[index].subject or "" for index in clips}, key=natural_order)


def _side(findings: Findings, clips: Indices) -> str:
    count, names = counted(len(clips), "clip"), _subjects(findings, clips)
    if not findings.dataset.has_subjects:
        return count
    if len(names) == 1:
        return f"{count} of subject {names[0]}"
    return f"{count} of subjects {listed(names)}" if len(names) <= 12 else f"{count} of {len(names)} subjects"


def _split(findings: Findings) -> str:
    splits, protocol = findings.splits, findings.protocol
    several = len({clip.subject for clip in findings.dataset.clips}) > 1
    if findings.nested:
        unit = "subjects" if several else "folds of clips"
        if protocol.by:
            unit = f"values of “{protocol.by}”"
        text = (
            f"There are {len(splits)} rounds: each of the {len(splits)} {unit} is the test set once, and the"
            " rest train. Every choice is made anew in each round. Test scores pool all rounds, and"
            " the validation score is their mean."
        )
    else:
        train, test = (_side(findings, clips) for clips in (splits[0].train, splits[0].test))
        which = "The data set's own split is used"
        if protocol.by:
            which = f"The clips whose “{protocol.by}” is {' or '.join(map(str, protocol.test))} are held out"
        text = f"{which}: {train} for training, and {test} for testing."
    return f"{text} {NO_SUBJECTS}" if shared_subjects(findings.dataset, splits) else text


def _validation(findings: Findings) -> str:
    dealer, most = Folds(findings.dataset), findings.protocol.folds
    if min(len(_subjects(findings, split.train)) for split in findings.splits) > 1:
        count = min(len(dealer.validation(split.train, most)) for split in findings.splits)
        folds = f"{count} folds that each hold out whole training subjects"
    else:
        folds = f"up to {most} folds of the training clips, in which the same person may be on both sides"
    score = "accuracy" if findings.classifies else score_title(findings.entries[0].run.score)
    text = f"Validation {score} is measured on {folds}."
    if searched := dict.fromkeys(symbol(name) for entry in findings.entries for name in entry.searched):
        text += (
            f" Its best point on the grid gives {listed(searched)}; a tie goes to the middle of the plateau."
        )
    if any(entry.curve for entry in findings.entries):
        text += (
            " Each number of bins has a validation accuracy of its own, and a lead of a few clips may be"
            " chance. The choice is therefore the fewest bins whose accuracy is within one standard error of"
            " the best."
        )
    text += (
        " Whatever is learned from data, such as bin ranges and scaling, is learned inside each fold. Test"
        f" {score} takes no part in any choice."
    )
    if findings.nested:
        text += (
            " The bins, classifier settings, grids and feature counts that are stated are those of a final"
            " model, chosen in the same way on all clips; it is not tested."
        )
    return text


def protocol(findings: Findings) -> Section:
    return Section("Protocol", [Text(_split(findings)), Text(_validation(findings))])


def versions(findings: Findings) -> str:
    run = findings.entries[0].run
    libraries = [f"{title} {run.tags[f'version.{name}']}" for name, title in _LIBRARIES.items()]
    return f"The runs used {listed(libraries)}, with seed {run.params['seed']}."


def reproducibility(findings: Findings) -> Section:
    text = Text(
        f"{versions(findings)} The accompanying archive holds the code, and its README gives the commands"
        " that repeat every score. ",
        Code("runs.csv"),
        " lists the runs behind this paper.",
    )
    return Section("Reproducibility", [text])
