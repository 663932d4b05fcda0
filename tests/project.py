"""Running skelexp as a user does: as a process, in a folder of its own."""

import os
import socket
import subprocess
import sys
import time
from pathlib import Path


class Project:
    def __init__(self, folder):
        self.folder = Path(folder)
        self.folder.mkdir(parents=True, exist_ok=True)
        self.env = {k: v for k, v in os.environ.items() if not k.startswith(("SKELEXP_", "MLFLOW_"))}

    def start(self, *args, env=None, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True} | options
        command = [sys.executable, "-m", "skelexp", *map(str, args)]
        return subprocess.Popen(command, cwd=self.folder, env=self.env | (env or {}), **options)

    def attempt(self, *args, input=None, **options):
        process = self.start(*args, stdin=subprocess.PIPE, **options)
        out, err = process.communicate(input, timeout=600)
        return subprocess.CompletedProcess(process.args, process.returncode, out, err)

    def run(self, *args, **options):
        """The output of a command that must succeed."""
        done = self.attempt(*args, **options)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def fail(self, *args, **options):
        """The message of a command that must fail cleanly."""
        done = self.attempt(*args, **options)
        assert done.returncode != 0, done.stdout
        assert "Traceback" not in done.stderr, done.stderr
        return done.stderr

    def client(self):
        import skelexp.store  # noqa: F401, I001  (turns telemetry off)
        from mlflow import MlflowClient

        return MlflowClient(self.env.get("MLFLOW_TRACKING_URI", f"sqlite:///{self.folder}/mlflow.db"))

    def runs(self, kind=None):
        """Newest first."""
        client = self.client()
        runs = client.search_runs(
            [each.experiment_id for each in client.search_experiments()], max_results=5000
        )
        return [run for run in runs if kind in (None, run.data.tags.get("skelexp.kind"))]


def files(run):
    return Path(run.info.artifact_uri)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.02)
