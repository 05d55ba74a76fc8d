"""A tracking server on PostgreSQL, and Slurm."""

import os
import shutil

import pytest
import sqlalchemy
from services.flaky import FAULTS, FlakyProxy
from services.processes import wait_until
from services.tracking import TrackingServer, as_before_mlflow_3_19, postgres_programs
from workspace import SCRIPTED

from reseed.tracking import Store

pytestmark = pytest.mark.usefixtures("unrendered_figures")

SWEEP = "run -m method=kmeans,som_batch capacity=4 seed=range(6) data.path=cohort.csv"
SCORES = ["method", "runs", "nmi_mean", "ari_mean", "label_ari_mean"]


@pytest.fixture(scope="module")
def server():
    if not postgres_programs():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("PostgreSQL is not installed")
    with TrackingServer() as running:
        yield running


def scores(work, name):
    work.call(f"report name={name}")
    return work.table("stability", name)[SCORES]


def ended_runs(work):
    return sum(len(file.read_text().splitlines()) for file in work.folder.rglob("*.outcomes"))


def test_a_server_gives_the_local_results_through_a_restart_and_keeps_its_secrets(
    work, server, monkeypatch
):
    work.write_data()
    work.call(f"{SWEEP} name=local")
    expected, outputs = scores(work, "local"), []
    shutil.rmtree(work.folder / "multirun")

    monkeypatch.setenv("MLFLOW_TRACKING_URI", server.uri.replace("//", "//ann:open-sesame@"))
    patient = {"MLFLOW_HTTP_REQUEST_MAX_RETRIES": "9", "MLFLOW_HTTP_REQUEST_BACKOFF_FACTOR": "1"}
    sweep = work.start(f"{SWEEP} name=served", **patient)
    wait_until(lambda: ended_runs(work), sweep)
    server.kill()
    assert ended_runs(work) < 12
    server.start()
    outputs += sweep.communicate(timeout=300)
    assert (sweep.returncode, outputs[1]) == (0, "")
    assert scores(work, "served").equals(expected)
    assert "4 clusters" in work.call("export name=served config=kmeans").out

    monkeypatch.setenv("MLFLOW_TRACKING_URI", server.database_uri)
    outputs += work.call(f"{SWEEP} name=direct")[1:]
    assert scores(work, "direct").equals(expected)
    client = Store(server.uri).client
    stored = client.search_runs([found.experiment_id for found in client.search_experiments()])
    monkeypatch.setenv("MLFLOW_TRACKING_URI", server.database_uri.replace("@", "x@"))
    with monkeypatch.context() as impatient:
        impatient.setattr("time.sleep", lambda _: pytest.fail("a wrong password was tried again"))
        outputs += work.call("report", status=2)[1:]
    assert "password authentication failed" in " ".join(outputs[-1].split())
    files = [*work.folder.rglob("*"), *server.folder.glob("artifacts/**/*")]
    everything = [repr(stored), *outputs, *(f.read_text("latin-1") for f in files if f.is_file())]
    assert not any("open-sesame" in text or server.password in text for text in everything)


@pytest.mark.parametrize("fault", FAULTS)
def test_any_request_may_meet_a_restart(work, server, monkeypatch, fault):
    work.write_data()
    sweep = f"run -m method=som_batch capacity=4 seed=0,1 data.path=cohort.csv name={fault}"
    with FlakyProxy(server.port, fault) as proxy:
        monkeypatch.setenv("MLFLOW_TRACKING_URI", proxy.uri)
        assert "2 runs, 0 already done" in work.call(sweep).out
        assert {"POST create", "PUT assignments.npy", "GET assignments.npy"} <= proxy.spoiled
        proxy.spoiled.clear()
        assert "2 runs, 2 already done" in work.call(sweep).out
    client = Store(server.uri).client
    runs = client.search_runs([client.get_experiment_by_name(fault).experiment_id])
    assert [run.info.status for run in runs].count("FINISHED") == 2


def test_a_database_server_is_set_up_when_empty_and_never_migrated(work, server, monkeypatch):
    def execute(uri, statement):
        engine = sqlalchemy.create_engine(uri, poolclass=sqlalchemy.NullPool)
        with engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
            return connection.exec_driver_sql(statement).rowcount

    execute(server.database_uri, "CREATE DATABASE theirs")
    uri = server.database_uri.removesuffix("postgres") + "theirs"
    tables = "SELECT * FROM pg_tables WHERE schemaname = 'public'"
    monkeypatch.setenv("MLFLOW_TRACKING_URI", uri)
    assert "no runs" in work.call("report", status=2).err
    assert execute(uri, tables) == 0
    work.call("run method=kmeans k=3")
    as_before_mlflow_3_19(uri)
    before, error = execute(uri, tables), work.call("report", status=2).err
    assert "make a backup and then run `mlflow db upgrade" in error
    assert server.password not in error
    assert execute(uri, tables) == before


def test_slurm_is_refused_on_a_store_in_a_file(work):
    error = work.call("run method=kmeans hydra/launcher=slurm", status=2).err
    assert "Set MLFLOW_TRACKING_URI" in error


def test_a_queue_gets_few_jobs(work):
    work.call(f"run {SCRIPTED} -m method=scripted seed=range(30) hydra/launcher=submitit_local")
    assert work.statuses() == ["FINISHED"] * 30
    assert len(list(work.folder.rglob("*_submitted.pkl"))) == 2


@pytest.mark.skipif("SLURM_CONF" not in os.environ, reason="`make test-slurm` starts a Slurm")
def test_slurm_gives_the_local_results_in_few_jobs(work, server, monkeypatch):
    work.write_data()
    work.call(f"{SWEEP} name=local")
    expected = scores(work, "local")
    monkeypatch.setenv("MLFLOW_TRACKING_URI", server.uri.replace("//", "//ann:open-sesame@"))
    slurm = "hydra/launcher=slurm hydra.launcher.mem_gb=2 hydra.launcher.cpus_per_task=1"
    work.spawn(f"{SWEEP} name=slurm {slurm} hydra.launcher.array_parallelism=3")
    assert scores(work, "slurm").equals(expected)
    assert len(list(work.folder.rglob("*_submitted.pkl"))) == 3
    files = (file for file in work.folder.rglob("*") if file.is_file())
    assert not any(b"open-sesame" in file.read_bytes() for file in files)
    wrong = work.spawn(f"{SWEEP} name=wrong {slurm} hydra.launcher.partition=none", status=2)
    assert "could not be submitted" in wrong.err
