"""Fusion under loso, with all its tuning, against MiniRocket, and as a whole command against version 0.1.0.

    python benchmarks/fusion_speed.py PEER_PYTHON [SET...]

PEER_PYTHON is the Python of an environment with aeon. A set without subjects is cut into five folds.
Everything runs on one thread.
"""

import resource
import subprocess
import sys
import tempfile
import time
import timeit

from contenders import JUDGED, load, ours, released_source, rocket
from measure import ENV, SKELEXP, disk_megabytes, judge
from tabulate import tabulate
from threadpoolctl import threadpool_limits

from skelexp import Fusion
from skelexp.evaluation.splits import Protocol
from skelexp.skeleton import Cleaning

LOSO = Protocol(name="loso")


def compare(python, name):
    """The seconds of fusion, of MiniRocket as it is usually run, and of MiniRocket transformed once."""
    dataset = load(name)
    peers = [
        rocket(python, peer, dataset, LOSO.splits(dataset)) for peer in ("MiniRocket", "MiniRocket once")
    ]
    return ours(dataset, Fusion(), LOSO).seconds, *(peer.seconds for peer in peers)


def milliseconds_a_clip(together):
    dataset = load("msr_action3d")
    clips = [Cleaning().apply(clip, dataset.layout)[0] for clip in dataset.clips[:96]]

    def features():
        for start in range(0, len(clips), together):
            Fusion().signals_of(clips[start : start + together], dataset.layout)

    return 1000 * min(timeit.repeat(features, timer=time.process_time, number=1, repeat=3)) / len(clips)


def whole_command(environment, representation="fusion"):
    """Processor seconds and megabytes on disk, in an empty folder."""
    command = [*SKELEXP, "dataset=msr_action3d", f"representation={representation}", "protocol=loso"]
    with tempfile.TemporaryDirectory() as folder:
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run(command, cwd=folder, env=environment, check=True, capture_output=True)
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, disk_megabytes(folder)


def main(python, *names):
    ours(load("course"), Fusion(), LOSO)  # so that no timing includes an import, as none of the peer's does
    times = {name: compare(python, name) for name in names or JUDGED}
    rows = [[name, own, usual, own / usual, once, own / once] for name, (own, usual, once) in times.items()]
    titles = ["processor seconds", "fusion", "MiniRocket", "share", "MiniRocket once", "share"]
    print(tabulate(rows, titles, "github", floatfmt=".2f"), end="\n\n")
    for together in (1, 8, 96):
        print(f"features of one clip, {together} at a time: {milliseconds_a_clip(together):.1f} ms")
    worst = max(own / usual for own, usual, _ in times.values())
    seconds, megabytes = whole_command(ENV)
    old_seconds, old_megabytes = whole_command(ENV | {"PYTHONPATH": released_source().name})
    print(f"the Action3D command: {seconds:.1f} s; 0.1.0: {old_seconds:.1f} s and {old_megabytes:.0f} MB")
    met = [
        judge("largest share of MiniRocket's time", worst, at_most=0.5),
        judge("the command's speed against 0.1.0's", old_seconds / seconds, at_least=2.5),
        judge("its megabytes on disk", megabytes, at_most=50),
    ]
    return all(met)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    with threadpool_limits(1):
        sys.exit(not main(*sys.argv[1:]))
