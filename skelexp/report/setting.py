"""The data, the protocol, and how to repeat the work."""

from skelexp.display.summary import NO_SUBJECTS
from skelexp.report.document import Block, Cite, Code, Paragraph, Section
from skelexp.report.findings import Findings
from skelexp.report.words import listed, symbol
from skelexp.skeleton import Indices, natural_order
from skelexp.wording import counted

_LIBRARIES = {"skelexp": "skelexp", "python": "Python", "libsvm-official": "LIBSVM", "numpy": "NumPy"}


def data(findings: Findings) -> Section:
    dataset = findings.dataset
    frames = [len(clip.joints) for clip in dataset.clips]
    _, joints, axes = dataset.clips[0].joints.shape
    subjects = {clip.subject for clip in dataset.clips}
    people = f" by {counted(len(subjects), 'subject')}" if dataset.has_subjects else ""
    length = f"{min(frames):,} to {max(frames):,}" if min(frames) < max(frames) else f"{frames[0]:,}"
    source = [Cite(f"{dataset.credit.rstrip('.')}.")] if dataset.credit else []
    facts = Paragraph(
        f"The data set “{dataset.name}”",
        *source,
        f" has {len(dataset.clips):,} clips of {len(dataset.class_names)} activities{people}. A clip has"
        f" {length} frames, each with the {axes}D positions of {joints} joints"
        f" (layout {dataset.layout.name}).",
        " The clips are synthetic: they were generated, not recorded." if dataset.synthetic else "",
    )
    # A synthetic set's first note is about this machine.
    notes = dataset.notes[1:] if dataset.synthetic else dataset.notes
    return Section(
        "Data", [facts, *([Paragraph(f"On reading the files: {' '.join(notes)}")] if notes else [])]
    )


def _subjects(findings: Findings, clips: Indices) -> list[str]:
    return sorted({findings.dataset.clips[index].subject or "" for index in clips}, key=natural_order)


def _side(findings: Findings, clips: Indices) -> str:
    names = _subjects(findings, clips)
    if not findings.dataset.has_subjects:
        return counted(len(clips), "clip")
    who = f"subjects {listed(names)}" if len(names) <= 12 else f"{len(names)} subjects"
    return f"{counted(len(clips), 'clip')} of {who if len(names) > 1 else f'subject {names[0]}'}"


def protocol(findings: Findings) -> Section:
    splits, most = findings.protocol.splits(findings.dataset), findings.protocol.folds
    several = len({clip.subject for clip in findings.dataset.clips}) > 1
    people = min(len(_subjects(findings, split.train)) for split in splits)
    if findings.nested:
        unit = "subjects" if several else "folds of clips"
        split = (
            f"There are {len(splits)} rounds: each of the {len(splits)} {unit} is the test set once, and the"
            " rest train. Every choice is made anew in each round. Test scores pool all rounds, and"
            " validation accuracy is their mean."
        )
    else:
        train, test = (_side(findings, clips) for clips in (splits[0].train, splits[0].test))
        split = f"The data set's own split is used: {train} for training, and {test} for testing."
    folds = (
        f"{min(people, most)} folds that each hold out whole training subjects"
        if people > 1
        else f"up to {most} folds of the training clips, in which the same person may be on both sides"
    )
    names = ["the number of bins"] if any(entry.curve for entry in findings.entries) else []
    names += dict.fromkeys(symbol(name) for entry in findings.entries for name in entry.searched)
    choice = names and f" It alone chooses {listed(names)}; a tie goes to the middle of the plateau."
    validation = (
        f"Validation accuracy is measured on {folds}.{choice or ''} Whatever is learned from data, such as"
        " bin ranges and scaling, is learned inside each fold. Test accuracy takes no part in any choice."
    )
    if findings.nested:
        validation += (
            " The bins, SVM settings, grids and feature counts that are stated are those of a final model,"
            " chosen in the same way on all clips; it is not tested."
        )
    caveat = "" if several else f" {NO_SUBJECTS}"
    return Section("Protocol", [Paragraph(split + caveat), Paragraph(validation)])


def repeating(findings: Findings) -> list[Block]:
    run = findings.entries[0].run
    versions = [f"{title} {run.run.data.tags[f'version.{name}']}" for name, title in _LIBRARIES.items()]
    where: list[str | Code] = [" in an unpacked archive"] if findings.own_files else []
    if not findings.dataset.synthetic:
        where += [", with ", Code("SKELEXP_DATA"), " naming the recordings"]
    return [
        Paragraph(
            "Every score comes from a run stored in MLflow, named here by the first eight characters of its"
            " id; ",
            Code("runs.csv"),
            f" has the whole ids. The runs used {listed(versions)}, with seed {run.params['seed']}, on"
            f" data with the fingerprint {findings.dataset.fingerprint}. This command repeats them",
            *where,
            ":",
        ),
        Code(findings.command),
    ]
