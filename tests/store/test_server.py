"""Real MLflow servers on loopback: shared by launchers, and seen through a browser."""

import re
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright
from project import Project, free_port, wait_until

pytestmark = pytest.mark.slow

SEARCH = ["-m", "search=optuna", "search.trials=5"]


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def mlflow(command, project):
    port = free_port()
    quiet = {
        "MLFLOW_DISABLE_TELEMETRY": "true",
        "MLFLOW_MODEL_CATALOG_URI": "",
        "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
    }
    arguments = [sys.executable, "-m", "mlflow", *command, "--port", str(port), "--workers", "1"]
    server = subprocess.Popen(
        arguments,
        cwd=project.folder,
        env=project.env | quiet,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    try:
        wait_until(lambda: listening(port))
        yield f"http://127.0.0.1:{port}"
    finally:
        server.terminate()
        server.wait()


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with mlflow(
        ["server", "--backend-store-uri", "sqlite:///shared.db"], Project(tmp_path_factory.mktemp("server"))
    ) as address:
        yield address


@pytest.fixture
def remote(project, server):
    project.env["MLFLOW_TRACKING_URI"] = server
    yield project
    for experiment in project.client().search_experiments(filter_string="name != 'Default'"):
        project.client().delete_experiment(experiment.experiment_id)


@pytest.mark.parametrize("launcher", ["joblib", "submitit_local"])
def test_launchers_run_studies_and_jobs_against_a_shared_server(remote, launcher):
    output = remote.run(*SEARCH, "representation=rad,hod", f"hydra/launcher={launcher}")
    studies = remote.runs("study")
    assert [run.info.status for run in remote.runs()] == ["FINISHED"] * 12
    assert all(study.info.run_id[:8] in output.partition("Ranked")[2] for study in studies)
    assert "model.npz" in [file.path for file in remote.client().list_artifacts(studies[0].info.run_id)]
    assert len(remote.client().list_artifacts(remote.runs("trial")[0].info.run_id)) == 4
    remote.run("-m", "representation.bins=4,6", f"hydra/launcher={launcher}")
    assert len(remote.runs("run")) == 2
    assert "hod search" in remote.run("compare")
    assert not (remote.folder / "mlflow.db").exists()


def test_a_search_killed_while_logging_to_a_server_resumes(remote):
    search = remote.start(*SEARCH, "search.trials=30")
    wait_until(lambda: len(remote.runs("trial")) > 5)
    search.kill()
    search.communicate()
    remote.run(*SEARCH, "search.trials=30")
    assert [run.info.status for run in remote.runs()] == ["FINISHED"] * 31


def test_a_trial_reads_the_same_from_a_local_store_as_from_a_server(remote, tmp_path):
    local, seen = Project(tmp_path / "local"), []
    for project in (local, remote):
        project.run(*SEARCH)
        run = project.client().get_run(project.runs("trial")[0].info.run_id)
        tags = {key: value for key, value in run.data.tags.items() if key != "mlflow.parentRunId"}
        history = [
            metric.value for metric in project.client().get_metric_history(run.info.run_id, "cv_accuracy")
        ]
        seen.append(
            (run.info.run_name, run.info.lifecycle_stage, run.data.params, run.data.metrics, tags, history)
        )
    assert seen[0] == seen[1]


def test_a_bare_mlflow_ui_finds_the_runs(project):
    output = project.run()
    with mlflow(["ui"], project) as address:
        project.env["MLFLOW_TRACKING_URI"] = address
        assert project.runs()[0].info.run_id in output


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_the_ui_shows_runs_their_comparison_and_the_confusion_matrix(project):
    project.run("representation=hjpd")
    project.run(*SEARCH, "representation=hod")
    (single,), (study,), port = project.runs("run"), project.runs("study"), free_port()
    ui = project.start("ui", "--port", port)
    try:
        link = ui.stdout.readline().split()[1]
        assert link.startswith(f"http://127.0.0.1:{port}/")
        assert "cannot listen" in project.fail("ui", "--port", port)
        with sync_playwright() as playwright:
            page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page(
                viewport={"width": 1800, "height": 900}
            )
            expect.set_options(timeout=60_000)
            page.goto(link)
            expect(page.get_by_text("hod search (synthetic)")).to_be_visible()
            expect(page.get_by_text("test_accuracy")).to_be_visible()
            expect(page.get_by_text("trial 4")).to_have_count(0)
            page.locator(".ag-cell", has_text="hod search").get_by_role("button").click()
            expect(page.get_by_text("trial 4")).to_be_visible()
            page.get_by_role("button", name="scores").click()
            page.get_by_text("no-trials").click()
            expect(page.get_by_text("2 matching runs")).to_be_visible()
            home, experiment = link.partition("#")[0], single.info.experiment_id
            page.goto(
                f'{home}#/compare-runs?runs=["{single.info.run_id}","{study.info.run_id}"]&experiments=["{experiment}"]'
            )
            expect(page.get_by_text(re.compile("Comparing 2 Runs"))).to_be_visible()
            page.goto(
                f"{home}#/experiments/{experiment}/runs/{single.info.run_id}/artifacts/confusion_matrix.png"
            )
            page.wait_for_function(
                "[...document.images].some(i => i.src.startsWith('blob:') && i.naturalWidth > 300)"
            )
    finally:
        ui.send_signal(signal.SIGTERM)
        ui.communicate()
    wait_until(lambda: not listening(port), seconds=20)
