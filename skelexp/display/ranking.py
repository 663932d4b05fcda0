"""The table that ends a sweep."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from skelexp.display.terminal import percent, table


@dataclass
class Verdict:
    """What a job hands back to its sweep, perhaps from another machine."""

    run_id: str = ""
    params: Mapping[str, Any] = field(default_factory=dict)
    metrics: Mapping[str, float] = field(default_factory=dict)
    synthetic: bool = False
    error: str = ""


def sweep_table(names: Sequence[str], verdicts: Sequence[Verdict]) -> str:
    """Ranked by validation accuracy: ranking by test accuracy would let the test subjects choose."""
    rows = []
    jobs = sorted(zip(names, verdicts, strict=True), key=lambda job: -job[1].metrics.get("cv_accuracy", -1))
    for name, verdict in jobs:
        params, metrics = verdict.params, verdict.metrics
        chosen = [f"{float(params[key]):.4g}" if key in params else "" for key in ("svm.C", "svm.gamma")]
        scores = [percent(metrics[key]) if metrics else "" for key in ("cv_accuracy", "test_accuracy")]
        title = (name or params.get("representation", "")) + (" (synthetic)" if verdict.synthetic else "")
        run = "FAILED" if verdict.error else verdict.run_id[:8]
        rows.append([title, params.get("representation.bins", ""), *chosen, *scores, run])
    return "Ranked by validation accuracy\n" + table(
        rows, ["job", "bins", "C", "gamma", "validation", "test", "run"]
    )
