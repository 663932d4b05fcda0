"""``skelexp ui``"""

import argparse
from contextlib import suppress

from skelexp.store.connection import open_store
from skelexp.store.server import HOST, free_port, serving


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="skelexp ui",
        description=f"Browse this folder's runs in MLflow's UI, on {HOST}.",
        epilog="example: skelexp ui --port 5050",
    )
    parser.add_argument("--port", type=int, help="default: the first free one from 5000")
    wanted = parser.parse_args(argv).port
    store = open_store(create=False)
    page = store.runs_page()
    if store.uri.startswith(("http:", "https:")):
        print(f"The runs are on a server: {store.shown.rstrip('/')}{page}")
        return 0
    port = free_port(wanted)
    with suppress(KeyboardInterrupt), serving(store.uri, port) as server:
        print(f"Open http://{HOST}:{port}{page}\nCtrl-C stops the UI.", flush=True)
        return server.wait()
    return 0
