"""Every command, whole process, on four sizes of data, beside the import floors.

python benchmarks/commands.py [demo course msr_action3d large]

`large` is the synthetic demo with ten times as many clips as msr_action3d.
"""

import sys
import tempfile
from pathlib import Path

from measure import DATA, SKELEXP, process
from run import COMMANDS
from tabulate import tabulate

SETS = {
    "demo": ["dataset=demo"],
    "course": ["dataset=course"],
    "msr_action3d": ["dataset=msr_action3d"],
    "large": ["dataset=demo", "dataset.trials=93"],
}


def times(data):
    with tempfile.TemporaryDirectory() as folder:
        process([*SKELEXP, "dataset=demo", "dataset.subjects=3"], folder)  # creates the store

        def seconds(*arguments):
            cost = process([*SKELEXP, *arguments], folder)
            return f"{cost.seconds:.1f}" + (
                f" ({cost.megabytes / 1024:.1f} GB)" if cost.megabytes > 1024 else ""
            )

        def with_model(command):
            model = max(Path(folder).rglob("model.npz"), key=lambda path: path.stat().st_mtime)
            return seconds(command, model, next(DATA.rglob("a08_s07_e01_skeleton_proj.txt")))

        yield "one run, `rad`", seconds(*data)
        yield "one run, `hod`", seconds(*data, "representation=hod")
        yield "one run, `fusion`", seconds(*data, "representation=fusion")
        yield "`predict`, one file, that model", with_model("predict")
        yield "`explain`, the same", with_model("explain")
        yield (
            "multirun, `hjpd` with 3 values of bins",
            seconds("-m", *data, "representation=hjpd", "representation.bins=5,10,20"),
        )
        yield (
            "search, 50 `hjpd` trials",
            seconds("-m", *data, "representation=hjpd", "search=optuna", "search.trials=50"),
        )
        yield "`check`", seconds("check", *data)
        yield "`show`", seconds("show", *data)
        yield "`compare`", seconds("compare")
        yield "`register`", seconds("register", "best")
        yield "`report`, with LaTeX", seconds("report", *data)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        floors = [
            min(process(c, scratch) for _ in range(3)).seconds
            for c in (COMMANDS["tuned"], [sys.executable, "-c", "import numpy"])
        ]
    print(
        f"floors: {floors[0]:.1f} s to import MLflow and log an empty run, {floors[1]:.2f} s to import NumPy"
    )
    rows = {}
    for name in (names := sys.argv[1:] or list(SETS)):
        for command, text in times(SETS[name]):
            rows.setdefault(command, [command]).append(text)
            print(f"{name}: {command}: {text}", file=sys.stderr)
    print(tabulate(rows.values(), ["seconds", *names], "github", disable_numparse=True))
