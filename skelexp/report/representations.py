"""Each representation in words and equations, with the settings that its run really used."""

import inspect
import re
from typing import Any

from skelexp.report.citations import CITATIONS
from skelexp.report.document import Block, Equation, Figure, Piece, Reference, Section, Text
from skelexp.report.findings import Entry
from skelexp.report.formulas import formula
from skelexp.report.markdown import blocks_of
from skelexp.report.star import star_picture
from skelexp.report.words import joint_words, listed
from skelexp.representations.bag_of_poses import BagOfPoses
from skelexp.representations.cust import Cust
from skelexp.representations.hjpd import HJPD
from skelexp.representations.hod import HOD
from skelexp.representations.rad import RAD
from skelexp.skeleton import Dataset
from skelexp.store.record import as_typed

_HEADINGS = {
    "rad": "Relative Angles and Distances (RAD)",
    "cust": "A Custom Star (Custom)",
    "hjpd": "Histograms of Joint Position Differences (HJPD)",
    "hod": "Histograms of Oriented Displacements (HOD)",
    "bop": "Bag of Poses (BoP)",
}


def prose(template: str, **values: Piece | int) -> Text:
    """``$...$`` is a formula, and ``<name>`` a value, which stays text whatever it holds."""
    pieces: list[Piece] = []
    for part in re.split(r"(\$.*?\$|<\w+>)", template):
        if part.startswith("$"):
            pieces.append(formula(part[1:-1]))
        elif part.startswith("<"):
            value = values[part[1:-1]]
            pieces.append(str(value) if isinstance(value, int) else value)
        else:
            pieces.append(part)
    return Text(*pieces)


def _equation(tex: str, label: str = "") -> Equation:
    return Equation(label, formula(tex))


def _pyramid(levels: int) -> str:
    if levels == 1:
        return ""
    parts = listed(2**level for level in range(1, levels))
    return f" A temporal pyramid of {levels} levels repeats this on the clip cut into {parts} parts."


class Describer:
    """Describes a report's representations in turn, and gives an equation only where it is first needed."""

    def __init__(self, dataset: Dataset) -> None:
        self._dataset, self._joints = dataset, len(dataset.layout.joints)
        self._gave_histogram = self._gave_star = False

    def section(self, entry: Entry) -> Section:
        # By exact class: a subclass may compute anything.
        describe = {
            RAD: self._star,
            Cust: self._star,
            HJPD: self._hjpd,
            HOD: self._hod,
            BagOfPoses: self._bag_of_poses,
        }.get(type(entry.representation), _self_described)
        blocks = describe(entry, entry.representation)
        length = f"A clip becomes a vector of {entry.run.metrics['n_features']:,.0f} features."
        if blocks and isinstance(blocks[-1], Text):
            blocks[-1] = Text(blocks[-1], f" {length}")
        else:
            blocks.append(Text(length))
        if type(entry.representation) in (RAD, Cust):
            blocks.append(self._star_figure(entry, entry.representation))
        return Section(_HEADINGS.get(entry.name, entry.title), blocks, level=2)

    def _joint(self, name: str | int) -> str:
        """By name and number, or by the joints whose mean it is."""
        if name == "centroid":
            return "the centroid of all joints"
        layout = self._dataset.layout
        parts = layout.weights([name])[0].nonzero()[0]
        numbers = listed(parts + 1)
        if len(parts) > 1:
            return f"{joint_words(name)} (the mean of joints {numbers})"
        real = layout.joints[parts[0]]
        return f"joint {numbers}" if real == numbers else f"{joint_words(real)} (joint {numbers})"

    def _histogram(self, used: Any) -> list[Block]:
        if used.ranges == "clip":
            span = "that clip's own smallest and largest value"
        else:
            span = (
                f"percentiles {used.percentile:g} and {100 - used.percentile:g} of the training clips' values"
            )
        if self._gave_histogram:
            text = "The histograms are those of <histogram>, where $l$ and $u$ are <span>.<pyramid>"
            return [prose(text, histogram=Reference("histogram"), span=span, pyramid=_pyramid(used.levels))]
        self._gave_histogram = True
        return [
            prose(
                r"Bin $b = 0, \dots, B-1$ of the histogram of a signal $s$ holds the share of its values that"
                r" fall in it:"
            ),
            _equation(
                r"h_B(s)_b = \frac{1}{T} \left| \left\{ t : \left\lfloor B\,\frac{s(t) - l}{u - l}"
                r" \right\rfloor = b"
                r" \right\} \right|.",
                "histogram",
            ),
            prose(
                "The limits $l$ and $u$ are <span>. Values outside go to the end bins, so each histogram sums"
                " to 1, however long the clip.<pyramid>",
                span=span,
                pyramid=_pyramid(used.levels),
            ),
        ]

    def _star(self, entry: Entry, used: Any) -> list[Block]:
        rays = len(used.ring)
        lead = prose(
            rf"The body is reduced to a star (<figure>). Its centre $c$ is <centre>, and its ring $r_1,"
            rf" \dots,"
            rf" r_{{{rays}}}$ is <ring>, in this order.",
            figure=Reference(f"{entry.stem}_star"),
            centre=self._joint(used.center),
            ring=listed(map(self._joint, used.ring)),
        )
        if self._gave_star:
            text = r" The distances $d_i$ and angles $\theta_i$ are those of <distance> and <angle>."
            same = prose(text, distance=Reference("distance"), angle=Reference("angle"))
            blocks: list[Block] = [Text(lead, same)]
        else:
            self._gave_star = True
            blocks = [
                lead,
                prose(
                    r"In each frame, the ray $\mathbf{v}_i = \mathbf{p}_{r_i} - \mathbf{p}_c$ has a length,"
                    " and an angle to the next ray, where the first follows the last:"
                ),
                _equation(r"d_i = \lVert \mathbf{v}_i \rVert,", "distance"),
                _equation(
                    r"\theta_i = \arccos \frac{\mathbf{v}_i \cdot \mathbf{v}_{i+1}}{d_i \, d_{i+1}}.", "angle"
                ),
            ]
        n, m = used.distance_bins or used.bins, used.angle_bins or used.bins
        return [
            *blocks,
            prose(
                f"A clip is described by a histogram of $N = {n}$ bins for each distance, and of $M = {m}$"
                f" bins for each angle:"
            ),
            _equation(
                rf"\mathbf{{x}} = [h_N(d_1), \dots, h_N(d_{{{rays}}}), h_M(\theta_1), \dots,"
                rf" h_M(\theta_{{{rays}}})]."
            ),
            *self._histogram(used),
        ]

    def _star_figure(self, entry: Entry, used: Any) -> Figure:
        caption = prose(
            r"<mark>The star of <title> on one frame of the data: the rays, of lengths $d_i$, and the angles"
            r" $\theta_i$ between them. The skeleton is grey.",
            mark="Synthetic data. " if self._dataset.synthetic else "",
            title=entry.title,
        )
        label = f"{entry.stem}_star"
        return Figure(label, label, star_picture(self._dataset, used.center, used.ring), caption)

    def _hjpd(self, entry: Entry, used: Any) -> list[Block]:
        each = "each axis, over all joints" if used.pooled else "each joint and axis"
        return [
            prose(
                "HJPD<cite> takes the displacement of all <joints> joints from a reference $c$, which is"
                " <centre>:",
                cite=CITATIONS["hjpd"],
                joints=self._joints,
                centre=self._joint(used.reference),
            ),
            _equation(r"\boldsymbol{\delta}_j(t) = \mathbf{p}_j(t) - \mathbf{p}_c(t)."),
            prose(f"A clip is described by one histogram of $B = {used.bins}$ bins for {each}."),
            *self._histogram(used),
        ]

    def _hod(self, entry: Entry, used: Any) -> list[Block]:
        flat = self._dataset.clips[0].joints.shape[2] == 2
        planes = "in the $xy$ plane" if flat else "projected on the $xy$, $yz$ and $xz$ planes"
        return [
            prose(
                rf"HOD<cite> describes the path of each of the <joints> joints, {planes}. In a plane, the"
                r" step $(\Delta u_t, \Delta v_t)$ from frame $t$ to the next has a direction",
                cite=CITATIONS["hod"],
                joints=self._joints,
            ),
            _equation(r"\varphi_t = \operatorname{atan2}(\Delta v_t, \Delta u_t) \bmod 2\pi,"),
            prose(f"and adds its length to the bin of that direction, one of $B = {used.bins}$ bins:"),
            _equation(
                r"g_b = \sum_{t :\, \lfloor B \varphi_t / 2\pi \rfloor = b} \sqrt{\Delta u_t^2 + \Delta"
                r" v_t^2}."
            ),
            prose(
                r"Each histogram $\mathbf{g}$ is divided by its Euclidean norm.<pyramid>",
                pyramid=_pyramid(used.levels),
            ),
        ]

    def _bag_of_poses(self, entry: Entry, used: Any) -> list[Block]:
        return [
            prose(
                r"A pose $\mathbf{q}(t)$ is every joint's displacement from the body's centre. K-means finds"
                rf" $B = {used.bins}$ typical poses $\mathbf{{w}}_b$ in the training clips, which serve as"
                " bins. A clip is described by how often it is nearest to each:"
            ),
            _equation(
                r"x_b = \frac{1}{T} \left| \left\{ t : \arg\min_k \lVert \mathbf{q}(t) - \mathbf{w}_k \rVert"
                r" = b \right\} \right|."
            ),
            Text(_pyramid(used.levels).strip()),
        ]


def _self_described(entry: Entry, used: Any) -> list[Block]:
    """By its own ``explanation``, which is Markdown, or else by its docstring and settings."""
    kind = type(used)
    if "explanation" in vars(kind):
        return blocks_of(used.explanation())
    about = inspect.cleandoc(kind.__doc__ or "").split("\n\n")[0].replace("``", "")
    if about.startswith(f"{kind.__name__}("):  # what dataclasses write in place of a missing one
        about = ""
    about += f" The class {kind.__module__}.{kind.__name__} computes it."
    settings = [f"{name} = {as_typed(value).replace(',', ', ')}" for name, value in used.settings().items()]
    if settings:
        about += f" The settings are {'; '.join(settings)}."
    return [Text(about.strip())]
