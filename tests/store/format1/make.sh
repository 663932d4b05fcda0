#!/bin/sh
# Made store.tar.xz with commit 9106361: a run, a study and their predictions, all on synthetic clips.
# Do not run it with a later commit.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
cd "$(mktemp -d)"
small="dataset=demo dataset.subjects=3 dataset.trials=1"
skelexp $small representation.bins=4
skelexp -m $small search=optuna search.trials=3 representation=cust representation.bins=3,4
skelexp check dataset=demo dataset.seed=1 dataset.subjects=2 dataset.trials=1 --export new.csv
for run in $(skelexp compare | grep -oE '^[0-9a-f]{8}'); do
    skelexp predict "$run" new.csv --format json > "$run.jsonl"
done
tar --owner=0 --group=0 -cJf "$here/store.tar.xz" mlflow.db mlruns/demo new.csv ./*.jsonl
