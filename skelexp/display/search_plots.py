"""Pictures of a search. ``measure`` labels the axis of the trials' scores."""

import io
from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from skelexp.search.trial import Trial

_DOTS, _LINE = "#56B4E9", "#D55E00"


def _bytes(figure: Figure) -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png", pil_kwargs={"compress_level": 1})
    return buffer.getvalue()


def _png(
    x: Sequence[int],
    trials: Sequence[Trial],
    best: tuple[Sequence[int], np.ndarray],
    words: tuple[str, str, str, str],
) -> bytes:
    title, across, measure, line = words
    figure = Figure(figsize=(6.4, 4))
    axes: Axes = figure.add_axes((0.11, 0.13, 0.86, 0.78), title=title, xlabel=across, ylabel=measure)
    axes.plot(x, [100 * trial.accuracy for trial in trials], ".", color=_DOTS, label="trial")
    axes.plot(best[0], 100 * best[1], color=_LINE, label=line)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend(loc="lower right")
    return _bytes(figure)


def history_png(trials: Sequence[Trial], title: str, measure: str) -> bytes:
    numbers = [trial.number for trial in trials]
    best = np.maximum.accumulate([trial.accuracy for trial in trials])
    return _png(numbers, trials, (numbers, best), (title, "trial", measure, "best so far"))


def bins_png(trials: Sequence[Trial], bins: Sequence[int], title: str, measure: str) -> bytes:
    """``bins`` holds each trial's number of bins."""
    values, groups = np.unique(bins, return_inverse=True)
    best = np.zeros(len(values))
    np.maximum.at(best, groups, [trial.accuracy for trial in trials])
    return _png(bins, trials, (values.tolist(), best), (title, "bins", measure, "best with these bins"))


def trials_png(
    trials: Sequence[Trial], chosen: Trial, keys: Sequence[str], title: str, measure: str
) -> bytes:
    """The trials over the logarithms of a grid's two settings, rows first; or, of one, against the score."""
    trials = sorted(trials, key=lambda trial: trial.accuracy)  # the best are drawn on top
    accuracy = [100 * trial.accuracy for trial in trials]
    columns = {
        f"log2 {key.partition('.')[2]}": np.log2([trial.params[key] for trial in trials]) for key in keys
    }
    (up, y), (across, x) = (
        columns.items() if len(keys) == 2 else [(measure, np.array(accuracy)), *columns.items()]
    )
    figure = Figure(figsize=(6.4, 4.8))
    axes: Axes = figure.add_axes((0.11, 0.11, 0.73, 0.81), title=title, xlabel=across, ylabel=up)
    # A few hopeless trials would leave all the others one colour.
    dots = axes.scatter(x, y, c=accuracy, cmap="viridis", vmin=accuracy[len(accuracy) // 6])
    best = trials.index(chosen)
    ring = {"markersize": 14, "markerfacecolor": "none", "markeredgewidth": 2}
    axes.plot(x[best], y[best], "o", color=_LINE, label=f"chosen: trial {chosen.number}", **ring)  # type: ignore[arg-type]
    figure.legend(loc="lower right", frameon=False, borderaxespad=0.2)
    figure.colorbar(dots, figure.add_axes((0.86, 0.11, 0.03, 0.81)), label=measure, extend="min")
    return _bytes(figure)
