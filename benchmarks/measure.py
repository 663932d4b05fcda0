"""Timing whole processes, and judging ratios against targets."""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

DATA = Path(os.environ.get("SKELEXP_DATA", "data")).resolve()
PEERS = Path(__file__).resolve().parent / "peers"
SKELEXP = [sys.executable, "-m", "skelexp"]

# Without cached bytecode every import is two to three times slower, for us and the peers alike.
ENV = {
    key: value
    for key, value in os.environ.items()
    if key not in ("PYTHONDONTWRITEBYTECODE", "MLFLOW_TRACKING_URI")
} | {
    "SKELEXP_DATA": str(DATA),
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MLFLOW_DISABLE_TELEMETRY": "true",
    "MLFLOW_MODEL_CATALOG_URI": "",
}


@dataclass(frozen=True, order=True)
class Cost:
    seconds: float
    megabytes: float
    processor_seconds: float = 0


def process(command, folder, stdin=None):
    """Wall time and peak memory of a command that must succeed."""
    with tempfile.TemporaryFile() as log:
        start = time.perf_counter()
        words = list(map(str, command))
        child = subprocess.Popen(words, cwd=folder, env=ENV, stdin=stdin, stdout=log, stderr=log)
        _, status, usage = os.wait4(child.pid, 0)
        seconds, child.returncode = time.perf_counter() - start, os.waitstatus_to_exitcode(status)
        if child.returncode:
            log.seek(0)
            sys.exit(f"{command} failed:\n{log.read()[-2000:].decode()}")
    return Cost(seconds, usage.ru_maxrss / 1024, usage.ru_utime + usage.ru_stime)


def disk_megabytes(folder):
    """Hard links count once."""
    return (
        sum({path.stat().st_ino: path.stat().st_blocks for path in Path(folder).rglob("*")}.values())
        * 512
        / 2**20
    )


def best(*jobs):
    """Each job's least CPU time of three. Turn about, so that a busy machine slows all alike."""
    import numpy as np

    times = np.zeros((3, len(jobs)))
    for repeat, index in np.ndindex(times.shape):
        start = time.process_time()
        jobs[index]()
        times[repeat, index] = time.process_time() - start
    return times.min(axis=0)


def judge(what, value, *, at_least=None, at_most=None):
    met = value >= at_least if at_least is not None else value <= at_most
    target = f"at least {at_least}" if at_least is not None else f"at most {at_most}"
    print(f"{what}: {value:.2f} (target {target}): {'met' if met else 'MISSED'}")
    return met
