"""The Method section: cleaning, the representations and the classifier."""

from skelexp.report.document import Block, Section, Text
from skelexp.report.findings import Entry, Findings
from skelexp.report.markdown import blocks_of
from skelexp.report.representations import Describer, prose
from skelexp.report.words import listed, power_of_two, symbol


def _cleaning(findings: Findings) -> Section:
    first = findings.entries[0]
    repairs = first.run.result["dataset"]["repairs"]
    text = (
        "A joint is lost when its coordinates are missing or all exactly 0, or when the tracker doubts it and"
        " it lies where no joint could. A frame that shows less than half of the joints usually seen is"
        " dropped, and other gaps are interpolated over time."
    )
    if repairs["clips_repaired"]:
        text += (
            f" This repaired {repairs['clips_repaired']:,} of the clips (frames dropped:"
            f" {repairs['frames_dropped']:,}; joint positions filled in: {repairs['joints_filled']:,})."
        )
    else:
        text += " No clip needed repair."
    if first.recipe.cleaning.body_size:
        links = "bone lengths" if findings.dataset.layout.bones else "the joints' distances to their centroid"
        text += (
            f" Each clip is then divided by its body size, the median over its frames of the sum of {links}."
        )
    notation = (
        r" Below, $\mathbf{p}_j(t)$ is the position of joint $j$ in frame $t = 1, \dots, T$ of a cleaned"
        r" clip."
    )
    return Section("Cleaning", [Text(text, prose(notation))], level=2)


def representations(findings: Findings) -> list[Section]:
    """Call it within ``fonts.styled``."""
    describer = Describer(findings.dataset)
    return [Section("Method", []), _cleaning(findings), *map(describer.section, findings.entries)]


def _grid(entry: Entry) -> Text:
    ranges = []
    for name, values in entry.axes.items():
        first, last = power_of_two(values[0]), power_of_two(values[-1])
        if len(values) == 1:
            ranges.append(Text(f"{symbol(name)} is fixed at ", first))
        else:
            ranges.append(
                Text(
                    f"{symbol(name)} runs from ",
                    first,
                    " to ",
                    last,
                    f" in factors of {values[1] / values[0]:.4g}",
                )
            )
    joined = [piece for each in ranges for piece in (", and ", each)][1:]
    return Text("In validation, ", *joined, ".")


def classifier(findings: Findings) -> Section:
    alike: dict[tuple[str, str], list[Entry]] = {}
    for entry in findings.entries:
        alike.setdefault((entry.recipe.svm.explanation(), str(_grid(entry))), []).append(entry)
    blocks: list[Block] = []
    for (explanation, _), entries in alike.items():
        first, *rest = blocks_of(explanation)
        if len(alike) > 1 and isinstance(first, Text):
            first = Text(Text(f"For {listed(entry.title for entry in entries)}:", style="em"), " ", first)
        blocks += [first, *rest, _grid(entries[0])]
    return Section("Classifier", blocks, level=2)
