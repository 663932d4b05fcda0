"""How the clips were described and classified, from the settings that the runs really used."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

from skelexp.report.document import Cite, Paragraph, Section
from skelexp.report.findings import Entry, Findings
from skelexp.report.words import exact, exponent, listed, symbol
from skelexp.representations.bag_of_poses import BagOfPoses
from skelexp.representations.cust import Cust
from skelexp.representations.fusion import Fusion
from skelexp.representations.hjpd import HJPD
from skelexp.representations.hod import HOD
from skelexp.representations.rad import RAD
from skelexp.skeleton import Dataset
from skelexp.store.record import as_typed

_HJPD = Cite(
    "Rahmani et al., “Real time action recognition using histograms of depth gradients and random"
    " decision forests,” in Proc. WACV, 2014."
)
_HOD = Cite(
    "M. A. Gowayyed, M. Torki, M. E. Hussein and M. El-Saban, “Histogram of oriented displacements (HOD):"
    " describing trajectories of human joints for action recognition,” in Proc. IJCAI, 2013."
)
_LIBSVM = Cite(
    "C.-C. Chang and C.-J. Lin, “LIBSVM: a library for support vector machines,” ACM Transactions on"
    " Intelligent Systems and Technology, vol. 2, no. 3, 2011."
)
_SCALINGS = {
    "sqrt": "Each feature is replaced by its signed square root",
    "minmax": "Each feature is scaled so that the training clips span \N{MINUS SIGN}1 to 1",
    "standard": "Each feature is standardised by its mean and deviation over the training clips",
    "none": "The features are not scaled",
}
_VOTES = {
    "ovo": "one machine for each pair of activities casts a vote",
    "ovr": "each activity is set against the rest",
}

Used = Mapping[str, Any]
Pieces = list[str | Cite]


def _joint(name: str | int, dataset: Dataset) -> str:
    """By name and number, or by the joints whose mean it is."""
    layout = dataset.layout
    parts = layout.weights([name])[0].nonzero()[0]
    numbers = listed(parts + 1)
    if len(parts) > 1:
        return f"{str(name).replace('_', ' ')} (the mean of joints {numbers})"
    real = layout.joints[parts[0]]
    return f"joint {numbers}" if real == numbers else f"{real.replace('_', ' ')} (joint {numbers})"


def _pyramid(levels: int) -> str:
    parts = listed(2**level for level in range(1, levels)) if levels > 1 else ""
    return (
        parts and f" A temporal pyramid of {levels} levels repeats this on the clip cut into {parts} parts."
    )


def _ranges(used: Used) -> str:
    span = (
        "that clip's own smallest to largest value"
        if used["ranges"] == "clip"
        else f"percentile {used['percentile']:g} to percentile {100 - used['percentile']:g} of the training"
        " clips' values, and values outside go to the end bins"
    )
    return (
        f" The bins are of equal width and span {span}. Each histogram is divided by the number of values"
        f" that the clip gives it, so that it sums to 1.{_pyramid(used['levels'])}"
    )


def _star(used: Used, dataset: Dataset) -> Pieces:
    ring = [_joint(name, dataset) for name in used["ring"]]
    n, m = (used[key] or used["bins"] for key in ("distance_bins", "angle_bins"))
    return [
        f"Relative angles and distances of a star skeleton. The centre is {_joint(used['center'], dataset)},"
        f" and the ring is {listed(ring)}, in this order. Each frame gives the {len(ring)} distances from"
        f" the centre to the ring and the {len(ring)} angles at the centre between neighbours in the ring."
        f" Over a clip, each distance is counted in a histogram of N = {n} bins, and each angle in one of"
        f" M = {m} bins.{_ranges(used)}"
    ]


def _hjpd(used: Used, dataset: Dataset) -> Pieces:
    centroid = used["reference"] == "centroid"
    reference = "the centroid of all joints" if centroid else _joint(used["reference"], dataset)
    each = "each axis, over all joints" if used["pooled"] else "each joint and axis"
    return [
        "Histograms of joint position differences",
        _HJPD,
        f". Each frame gives the displacement of all {len(dataset.layout.joints)} joints from {reference}."
        f" Over a clip, there is one histogram of {used['bins']} bins for {each}.{_ranges(used)}",
    ]


def _hod(used: Used, dataset: Dataset) -> Pieces:
    planes = (
        "projected on the xy, yz and xz planes"
        if dataset.clips[0].joints.shape[2] == 3
        else "in the xy plane"
    )
    return [
        "Histograms of oriented displacements",
        _HOD,
        f". The path of each of the {len(dataset.layout.joints)} joints is {planes}. Each step between"
        f" frames adds its length to the bin of its direction, one of {used['bins']} bins of equal width that"
        f" start at 0°. Each histogram is divided by its L2 norm.{_pyramid(used['levels'])}",
    ]


# By exact class: a subclass may compute anything.
_DESCRIPTIONS: dict[type, Callable[[Used, Dataset], Pieces]] = {
    RAD: _star,
    Cust: _star,
    HJPD: _hjpd,
    HOD: _hod,
}


_SUMMARIES: dict[type, str] = {
    BagOfPoses: "A bag of poses. A pose is every joint's displacement from the body's centre. K-means finds"
    " as many typical poses in the training clips as there are bins, and a clip is described by how often"
    " it is nearest to each.",
    Fusion: "Several blocks of posture and motion features, joined in one vector. Their weights, and which"
    " features are kept, are learned from the training clips. Its bins are the parts into which a clip is cut"
    " in time.",
}


def _documented(kind: type, used: Used) -> Pieces:
    """Any other representation speaks for itself, through its docstring and settings."""
    about = _SUMMARIES.get(kind) or inspect.cleandoc(kind.__doc__ or "").split("\n\n")[0].replace("``", "")
    if about.startswith(f"{kind.__name__}("):  # what dataclasses write in place of a missing one
        about = ""
    settings = "; ".join(f"{name} = {as_typed(value).replace(',', ', ')}" for name, value in used.items())
    origin = "" if kind in _SUMMARIES else f" The class {kind.__module__}.{kind.__name__} computes it."
    return [f"{about}{origin} The settings are {settings}.".strip() if settings else (about + origin).strip()]


def _representation(entry: Entry, dataset: Dataset) -> Section:
    prefix, kind = "representation.", type(entry.representation)
    used = {
        key.removeprefix(prefix): value for key, value in entry.settings.items() if key.startswith(prefix)
    }
    pieces = _DESCRIPTIONS[kind](used, dataset) if kind in _DESCRIPTIONS else _documented(kind, used)
    length = f" A clip becomes a vector of {entry.run.metrics['n_features']:,.0f} features."
    return Section(entry.title, [Paragraph(*pieces, length)], level=2)


def _axis(name: str, values: list[float]) -> str:
    if len(values) == 1:
        return f"{name} is fixed at {exact(values[0])}"
    span = f"from {exponent(values[0])} to {exponent(values[-1])}"
    return f"log₂ {name} runs {span} in steps of {exponent(values[1] / values[0])}"


def _machine(entry: Entry) -> str:
    used = entry.settings
    rbf, weights = used["svm.kernel"] == "rbf", used["svm.class_weight"]
    axes = [_axis(symbol(name), values) for name, values in entry.axes.items()]
    weighted = f" The class weights are {as_typed(weights).replace(',', ', ')}." if weights else ""
    return (
        f"{_SCALINGS[used['svm.scaling']]}. The kernel is {'a radial basis function' if rbf else 'linear'},"
        f" and {_VOTES[used['svm.multiclass']]}.{weighted} In validation, {', and '.join(axes)}."
    )


def classifier(findings: Findings) -> Section:
    alike: dict[str, list[str]] = {}
    for entry in findings.entries:
        alike.setdefault(_machine(entry), []).append(entry.title)
    texts = [
        text if len(alike) == 1 else f"For {listed(titles)}, {text[0].lower()}{text[1:]}"
        for text, titles in alike.items()
    ]
    lead = "The classifier is a support vector machine (C-SVM), trained with LIBSVM"
    return Section("Classifier", [Paragraph(lead, _LIBSVM, f". {' '.join(texts)}")], level=2)


def representations(findings: Findings) -> list[Section]:
    first = findings.entries[0]
    repairs = first.run.result["dataset"]["repairs"]
    done = (
        f"This repaired {repairs['clips_repaired']:,} of the clips (frames dropped:"
        f" {repairs['frames_dropped']:,}; joint positions filled in: {repairs['joints_filled']:,})."
        if repairs["clips_repaired"]
        else "No clip needed repair."
    )
    links = "bone lengths" if findings.dataset.layout.bones else "the joints' distances to their centroid"
    if first.settings["cleaning.body_size"]:
        done += (
            f" Each clip is then divided by its body size, the median over its frames of the sum of {links}."
        )
    cleaning = Paragraph(
        "A joint is lost when a coordinate is not finite or all are exactly 0. A frame with more than half"
        f" of its joints lost is dropped, and other gaps are interpolated over time. {done}"
    )
    sections = [Section("Method", []), Section("Cleaning", [cleaning], level=2)]
    return sections + [_representation(entry, findings.dataset) for entry in findings.entries]
