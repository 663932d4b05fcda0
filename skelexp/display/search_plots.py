"""Pictures of a search."""

import io
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from skelexp.search.trial import Trial

_DOTS, _LINE = "#56B4E9", "#D55E00"


def _png(
    x: Sequence[int],
    trials: Sequence[Trial],
    best: tuple[Sequence[int], np.ndarray],
    words: tuple[str, str, str],
) -> bytes:
    title, across, line = words
    figure = Figure(figsize=(6.4, 4))
    axes: Axes = figure.add_axes(
        (0.11, 0.13, 0.86, 0.78), title=title, xlabel=across, ylabel="validation accuracy (%)"
    )
    axes.plot(x, [100 * trial.accuracy for trial in trials], ".", color=_DOTS, label="trial")
    axes.plot(best[0], 100 * best[1], color=_LINE, label=line)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend(loc="lower right")
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", pil_kwargs={"compress_level": 1})
    return buffer.getvalue()


def history_png(trials: Sequence[Trial], title: str) -> bytes:
    numbers = [trial.number for trial in trials]
    best = np.maximum.accumulate([trial.accuracy for trial in trials])
    return _png(numbers, trials, (numbers, best), (title, "trial", "best so far"))


def bins_png(trials: Sequence[Trial], bins: Sequence[int], title: str) -> bytes:
    """``bins`` holds each trial's number of bins."""
    values, groups = np.unique(bins, return_inverse=True)
    best = np.zeros(len(values))
    np.maximum.at(best, groups, [trial.accuracy for trial in trials])
    return _png(bins, trials, (values.tolist(), best), (title, "bins", "best with these bins"))
