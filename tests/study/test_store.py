"""From runs in the store to tables."""

import shutil
import time
from contextlib import contextmanager
from dataclasses import replace

import psutil
import pytest
from services.processes import kill_tree, listens, unused_port, wait_until
from workspace import SCRIPTED, Workspace

from reseed.records import RunResult

pytestmark = pytest.mark.usefixtures("unrendered_figures")

AWKWARD = ["CD4+ T", "CD4- T", "B (naive)", "a//b", "None", "=1+1", "<b>x</b>", "$x$", "Süd"]


def test_degenerate_and_seedless_runs_are_never_called_stable(work):
    command = f"run {SCRIPTED} -m method=scripted,seedless act=noise,lump,split seed=0,1"
    assert "deterministic" in work.call(command).out
    work.call("report")
    table = work.table("stability")
    assert table["status"].fillna("").tolist() == ["degenerate", "degenerate", "", "deterministic"]
    assert table["nmi_mean"].isna().tolist() == [True, True, False, True]
    assert table["degenerate_runs"].tolist() == [2, 2, 0, 0]
    assert table["runs"].tolist() == [2, 2, 2, 1]
    assert table["noise_share"].tolist() == [0, 1, 0, 0]


def test_class_names_stay_distinct_and_stay_text(work):
    work.write_data(classes=AWKWARD)
    out = work.call("run method=kmeans k=4 data.path=cohort.csv rare=[=1+1,<b>x</b>]").out
    assert "=1+1 (n=10)  <b>x</b> (n=10)" in out
    (run,) = work.runs("cohort")
    assert sum(key.startswith("capture/") for key in run.data.metrics) == len(AWKWARD)
    work.call("report")
    expected = [name.replace("=1", "'=1") for name in AWKWARD]
    assert work.table("coverage", "cohort")["class"].tolist() == expected


def test_data_without_labels_gets_stability_alone(work):
    work.write_data(classes=None)
    assert "rare classes" not in work.call("run -m method=kmeans seed=0,1 data.path=cohort.csv").out
    work.call("report")
    assert work.table("stability", "cohort")["nmi_mean"].between(0.3, 1).all()
    assert work.table("coverage", "cohort").empty


def test_more_runs_than_one_page_are_all_aggregated(work, monkeypatch):
    monkeypatch.setattr("reseed.tracking.experiment.PAGE_SIZE", 100)
    work.write_data(classes=None, shape=(12, 3))
    work.call("run method=kmeans k=2 seed=0 data.path=cohort.csv")
    experiment = work.store.experiment("cohort")
    (run,) = experiment.runs()
    result = RunResult(
        time.time(), {}, {}, "many", run.metrics, assignments=experiment.assignments(run)
    )
    for seed in [*range(1, 210), 1]:  # the last repeats one, and must not count
        experiment.log_run(replace(run.identity, key=str(seed), seed=seed), result)
    work.call("report")
    assert work.table("stability", "cohort")["runs"].tolist() == [210]


@pytest.mark.parametrize("move", [shutil.move, shutil.copytree])
def test_a_moved_or_copied_folder_works_and_leaves_the_old_place_alone(tmp_path, move):
    old, new = Workspace(tmp_path / "old"), Workspace(tmp_path / "nëw 100%25 #1?")
    old.call("run -m method=kmeans k=3 seed=0,1")
    move(old.folder, new.folder)
    before = {path: path.stat().st_mtime_ns for path in old.folder.rglob("*")}
    new.call("run -m method=kmeans k=3 seed=0,1,2")
    new.call("report")
    assert new.table("stability")["runs"].tolist() == [3]
    assert len(list(new.folder.glob("mlruns/**/assignments.npy"))) == 3
    assert {path: path.stat().st_mtime_ns for path in old.folder.rglob("*")} == before


def test_an_experiment_of_the_users_own_keeps_its_artifacts(work):
    work.call("run method=kmeans k=3")
    location = (work.folder / "team" / "artifacts" / "7").as_uri()
    work.store.client.create_experiment("mine", location)
    work.call("run method=kmeans k=3 name=mine")
    assert work.runs("mine")[0].info.artifact_uri.startswith(location)


def test_damaged_records_are_written_again(work):
    work.call("run method=kmeans k=3")
    for record in work.folder.glob("mlruns/artifacts/*/*/*.npz"):
        record.write_bytes(b"no")
    assert "missing or damaged" in work.call("report", status=2).err
    assert "1 already done" in work.call("run method=kmeans k=3").out


def test_a_deleted_experiment_does_not_block_its_name(work):
    work.call("run method=kmeans k=3")
    work.store.client.delete_experiment(work.store.experiment("digits").id)
    assert "0 already done" in work.call("run method=kmeans k=3").out


def test_an_experiments_name_is_never_a_path_or_a_query(work):
    name = "../it's"
    work.call(f'run method=kmeans k=3 "name={name}"')
    work.call(f'report "name={name}"')
    assert [path.parts[-3] for path in work.folder.glob("reports/*/stability.csv")] == ["reports"]


def test_a_report_says_what_it_cannot_find(work):
    assert "There are no runs in" in work.call("report", status=2).err
    work.call("run -m method=kmeans k=3 name=alpha,beta")
    assert "There are: alpha, beta" in work.call("report", status=2).err
    assert "Did you mean 'alpha'?" in work.call("report name=alhpa", status=2).err


def test_runs_of_a_later_format_are_refused(work):
    work.call("run method=kmeans k=3")
    work.store.client.set_tag(work.runs()[0].info.run_id, "reseed.format", "3")
    assert "Upgrade reseed" in work.call("report", status=2).err


@contextmanager
def serving(process, port):
    try:
        wait_until(lambda: listens(port), process)
        yield psutil.Process(process.pid)
    finally:
        kill_tree(process)
        process.communicate()


def test_the_ui_serves_this_store_on_loopback_and_takes_runs_as_a_server(work, monkeypatch, page):
    work.call("run -m method=kmeans k=3 seed=0,1")
    port = unused_port()
    with serving(work.start(f"ui port={port}"), port) as server:
        sockets = [s for member in server.children(True) for s in member.net_connections()]
        assert {s.laddr.ip for s in sockets if s.status == "LISTEN"} == {"127.0.0.1"}
        page.goto(f"http://127.0.0.1:{port}/#/experiments/1/runs?workflowType=machine_learning")
        page.get_by_text("kmeans k=3 seed=1").first.wait_for(timeout=90_000)

        monkeypatch.setenv("MLFLOW_TRACKING_URI", f"http://127.0.0.1:{port}")
        work.call("run -m method=kmeans k=3 seed=0,1,2 name=remote")
        work.call("report name=remote")
    assert work.table("stability", "remote")["runs"].tolist() == [3]


@pytest.mark.parametrize(
    "uri", ["http://ann:secret@127.0.0.1:{}", "http://127.0.0.1:{}?token=secret"]
)
def test_an_unreachable_server_is_one_message_without_its_password(work, monkeypatch, uri):
    monkeypatch.setenv("MLFLOW_TRACKING_URI", uri.format(unused_port()))
    monkeypatch.setenv("MLFLOW_HTTP_REQUEST_MAX_RETRIES", "0")
    error = work.call("run method=kmeans", status=2).err
    assert "Could not use the MLflow store at http://127.0.0.1" in error
    assert "secret" not in error
