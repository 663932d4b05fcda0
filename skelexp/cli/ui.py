"""``skelexp ui``"""

import argparse
from contextlib import suppress

from skelexp.store.connection import open_store
from skelexp.store.server import HOST, listen, serve
from skelexp.store.view import runs_page


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="skelexp ui",
        description=f"Browse this folder's runs in MLflow's UI, on {HOST}.",
        epilog="example: skelexp ui --port 5050",
    )
    parser.add_argument("--port", type=int, help="default: the first free one from 5000")
    wanted = parser.parse_args(argv).port
    store = open_store(create=False)
    newest = next((run.experiment_id for run in store.runs()), "0")
    if store.uri.startswith(("http:", "https:")):
        print(f"The runs are on a server: {store.shown.rstrip('/')}{runs_page(newest, our_server=False)}")
        return 0
    with suppress(KeyboardInterrupt), listen(wanted) as listener:
        link = f"http://{HOST}:{listener.getsockname()[1]}{runs_page(newest, our_server=True)}"
        serve(store, listener, lambda: print(f"Open {link}\nCtrl-C stops the UI.", flush=True))
    return 0
