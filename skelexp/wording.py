"""Lists and counts in messages."""

from collections.abc import Iterable


def some(items: Iterable[object], most: int = 6) -> str:
    """A list for a message, cut short where it is long."""
    words = [str(item) for item in items]
    return ", ".join(words[:most]) + (f" and {len(words) - most:,} more" if len(words) > most else "")


def counted(count: int, noun: str) -> str:
    plural = "activities" if noun == "activity" else f"{noun}s"
    return f"{count:,} {noun if count == 1 else plural}"


def score_title(metric: str) -> str:
    """For a metric that ranks runs, such as ``cv_segment_f1``."""
    return metric.removeprefix("cv_").replace("_f1", " F1")
