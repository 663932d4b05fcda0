"""A light MLflow UI on the loopback address."""

import os
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager

from skelexp.errors import TrackingError

HOST = "127.0.0.1"


def _listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


def free_port(wanted: int | None) -> int:
    """The wanted port, or the first free one from 5000 on."""
    for port in [wanted] if wanted else range(5000, 5100):
        try:
            socket.create_server((HOST, port)).close()
            return port
        except (OSError, OverflowError) as error:
            reason = error
    raise TrackingError(f"cannot listen on port {port}: {reason}. Choose another with --port")


@contextmanager
def serving(uri: str, port: int) -> Iterator[subprocess.Popen[bytes]]:
    # MLflow's defaults start four workers and a job runner: 3.3 GB and 18 s instead of 0.5 GB and 4 s.
    command = [
        sys.executable,
        "-m",
        "mlflow",
        "server",
        "--host",
        HOST,
        "--port",
        str(port),
        "--workers",
        "1",
    ]
    settings = {"MLFLOW_BACKEND_STORE_URI": uri, "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false"}
    with tempfile.TemporaryFile() as log:
        server = subprocess.Popen(command, env=os.environ | settings, stdout=log, stderr=log)
        try:
            while not _listening(port):
                if server.poll() is not None:
                    log.seek(0)
                    raise TrackingError(
                        f"the MLflow UI did not start: {log.read()[-600:].decode(errors='replace')}"
                    )
                time.sleep(0.05)
            yield server
        finally:
            server.terminate()
            server.wait()
