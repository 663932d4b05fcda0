"""Accuracy of fusion beside version 0.1.0's and aeon's Rockets, or of any representation or baseline.

    python benchmarks/accuracy.py --aeon PEER_PYTHON
    python benchmarks/accuracy.py --methods rad hod knn --sets course --protocol standard
    python benchmarks/accuracy.py --aeon PEER_PYTHON --clips 1

PEER_PYTHON is the Python of an environment with aeon. Every method gets the same splits.
"""

import argparse
import sys
from dataclasses import dataclass, replace
from typing import get_args

import numpy as np
from contenders import JUDGED, SETS, load, ours, released, rocket, usual_protocol
from measure import judge
from tabulate import tabulate
from threadpoolctl import threadpool_limits

from skelexp import Fusion
from skelexp.evaluation.baselines import Baseline
from skelexp.evaluation.splits import Protocol
from skelexp.representations import builtin_representation

REPRESENTATIONS = ("rad", "cust", "hjpd", "hod", "bop", "fusion")
ROCKETS = ("MiniRocket", "MultiRocket")
METHODS = (*REPRESENTATIONS, *get_args(Baseline), "0.1.0", *ROCKETS)


@dataclass(kw_only=True)
class FewClips(Protocol):
    """The same rounds, each trained on a few clips of every activity, drawn anew."""

    clips: int = 1

    def splits(self, dataset):
        rng, labels = np.random.default_rng(0), dataset.labels

        def few(train):
            drawn = [rng.permutation(train[labels[train] == label]) for label in np.unique(labels[train])]
            return np.sort(np.concatenate([each[: self.clips] for each in drawn]))

        return [replace(split, train=few(split.train)) for split in super().splits(dataset)]


def percent_right(method, name, args):
    dataset = load(name)
    protocol = Protocol(name=args.protocol).on(dataset) if args.protocol else usual_protocol(dataset)
    if args.clips:
        protocol = FewClips(name=protocol.name, clips=args.clips)
    if method in ROCKETS:
        return rocket(args.aeon, method, dataset, protocol.splits(dataset)).percent
    if method == "0.1.0":  # which read one person
        alone = load(name, people="main") if dataset.layout.person else dataset
        return released(alone, protocol.splits(dataset)).percent
    if method in REPRESENTATIONS:
        return ours(dataset, builtin_representation(method), protocol).percent
    return ours(dataset, Fusion(), protocol, baseline=method).percent


def judged(now, before):
    """Each maps the judged sets to percent right."""
    errors, old_errors = (100 - np.array([each[name] for name in JUDGED]) for each in (now, before))
    return [
        judge("mean error, as a share of 0.1.0's", errors.mean() / old_errors.mean(), at_most=0.8),
        judge("mean of the sets' own shares", np.mean(errors / old_errors), at_most=0.8),
        judge("the most points that a set loses", max(errors - old_errors), at_most=1),
        judge("nucla", now["nucla"], at_least=88),
    ]


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--aeon", metavar="PEER_PYTHON", default=sys.executable)
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=["fusion", "0.1.0", *ROCKETS])
    parser.add_argument("--sets", nargs="+", choices=SETS, default=JUDGED)
    parser.add_argument("--protocol", choices=["standard", "loso"], help="in place of each set's usual one")
    parser.add_argument("--clips", type=int, help="train on this many clips of each activity")
    args = parser.parse_args()

    results = {method: {} for method in args.methods}
    for method, row in results.items():
        for name in args.sets:
            row[name] = percent_right(method, name, args)
            print(f"{method} on {name}: {row[name]:.1f}%", file=sys.stderr)
    rows = [[method, *row.values()] for method, row in results.items()]
    print(tabulate(rows, ["percent right", *args.sets], "github", floatfmt=".1f"), end="\n\n")
    if {"fusion", "0.1.0"} <= set(results) and set(JUDGED) <= set(args.sets):
        return bool(args.protocol or args.clips) or all(judged(results["fusion"], results["0.1.0"]))
    return True


if __name__ == "__main__":
    with threadpool_limits(1):
        sys.exit(not main())
