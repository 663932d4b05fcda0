"""`skelexp predict` with a fusion model: one file against a bare import, and a stream's pace and memory.

python benchmarks/predict.py
"""

import statistics
import sys
import tempfile
from pathlib import Path

from measure import DATA, SKELEXP, judge, process

BARE = [sys.executable, "-c", "import numpy, scipy.sparse"]
CAMERA = 30  # frames a second


def trained(dataset, folder):
    process([*SKELEXP, f"dataset={dataset}", "representation=fusion"], folder)
    return next(Path(folder, "mlruns", dataset).rglob("model.npz"))


def streamed(model, files, repeats, folder):
    """The whole process, its start included."""
    stream = Path(folder, "stream.txt")
    with stream.open("w") as file:
        file.writelines(path.read_text().strip() + "\n" for path in files * repeats)
    with stream.open() as file:
        return process([*SKELEXP, "predict", model, "-"], folder, file)


if __name__ == "__main__":
    met = []
    with tempfile.TemporaryDirectory() as folder:
        course, utkinect = trained("course", folder), trained("utkinect", folder)
        clips = sorted(DATA.rglob("a08_*_skeleton_proj.txt"))
        ours = [*SKELEXP, "predict", course, clips[0]]
        pairs = [(process(ours, folder), process(BARE, folder)) for _ in range(12)][1:]
        one, floor = (statistics.median_low(costs).seconds for costs in zip(*pairs, strict=True))
        print(f"one file, median of 11: skelexp {one:.2f} s, bare import {floor:.2f} s")
        met.append(judge("ratio", one / floor, at_most=3))

        for name, model, files, rows_a_frame in (
            ("UTKinect, a frame a row", utkinect, sorted(DATA.rglob("joints_s0[1-4]_e01.txt")), 1),
            ("course, a joint a row", course, clips, 20),
        ):
            frames = 8 * sum(len(path.read_text().strip().splitlines()) for path in files) // rows_a_frame
            short, long = (streamed(model, files, repeats, folder) for repeats in (1, 8))
            print(f"{name}: {frames} frames, {frames / long.seconds:.0f} a second, {long.megabytes:.0f} MB")
            met.append(judge("times real time", frames / long.seconds / CAMERA, at_least=20))
            met.append(judge("memory over that of an eighth", long.megabytes / short.megabytes, at_most=1.05))
    sys.exit(not all(met))
