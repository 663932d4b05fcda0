"""Where the UI opens: the newest run's experiment, as a table with the scores in it."""

import json

from mlflow import MlflowClient

from skelexp.store.record import KIND, now

_TAG = "mlflow.sharedViewState."
_COLUMNS = ["metrics.`cv_accuracy`", "metrics.`test_accuracy`", "params.`representation.bins`"]
_VIEWS = {
    "scores": {"selectedColumns": _COLUMNS},
    "no-trials": {"selectedColumns": _COLUMNS, "searchFilter": f'tags.`{KIND}` != "trial"'},
}


def view_tags() -> dict[str, str]:
    """For a new experiment. A link cannot name columns, but it can name a saved view, which is a tag."""
    return {
        _TAG + name: json.dumps({"name": name, "createdAt": now(), "state": json.dumps(state)})
        for name, state in _VIEWS.items()
    }


def runs_page(client: MlflowClient) -> str:
    """What follows the UI's address. Its front page is an empty GenAI view."""
    homes = {each.experiment_id: each for each in client.search_experiments()}
    runs = client.search_runs(list(homes), f"tags.`{KIND}` != ''", max_results=1)
    newest = runs[0].info.experiment_id if runs else "0"
    page = f"/#/experiments/{newest}/runs?workflowType=machine_learning"
    return f"{page}&viewStateShareKey=scores" if runs and f"{_TAG}scores" in homes[newest].tags else page
