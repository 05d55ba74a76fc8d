"""Databases from another MLflow than the one that is installed."""

import sqlite3
from contextlib import closing

import pytest
from services.tracking import as_before_mlflow_3_19

from reseed.tracking import local

SWEEP = "run method=kmeans k=3"


def change(database, *statements):
    with closing(sqlite3.connect(database)) as connection:
        connection.executescript(";".join(statements))


def contents(database):
    with closing(sqlite3.connect(database)) as connection:
        return list(connection.iterdump())


@pytest.fixture
def old(work):
    """A store with a run, under a name that MLflow has not opened in this process."""
    work.call(SWEEP)
    work.database = work.database.rename(work.database.with_name("old.db"))
    as_before_mlflow_3_19(local.database_uri(work.database))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MLFLOW_TRACKING_URI", local.database_uri(work.database))
        patch.setattr("os.execve", lambda *_: pytest.fail("the UI was started"))
        yield work


@pytest.mark.parametrize(
    "signs",
    [
        "UPDATE experiments SET artifact_location = '/data/mlruns/0' WHERE experiment_id = 0",
        "UPDATE runs SET artifact_uri = 'file:///data/artifacts/1/' || run_uuid || '/artifacts'",
    ],
    ids=["usual folders", "folders like reseed's"],
)
def test_a_users_older_database_is_refused_and_untouched_though_reseed_logged_to_it(
    old, signs, monkeypatch
):
    change(old.database, "PRAGMA application_id = 0", signs)
    before = old.database.read_bytes(), sorted(old.database.parent.iterdir())
    for command in ("report", "export", "ui", SWEEP):
        error = old.call(command, status=2).err
        assert "make a backup and then run `mlflow db upgrade sqlite:///" in error
    monkeypatch.setenv("MLFLOW_TRACKING_URI", f"sqlite+pysqlite:///{old.database}")
    assert "mlflow db upgrade" in old.call("report", status=2).err
    assert (old.database.read_bytes(), sorted(old.database.parent.iterdir())) == before


@pytest.mark.parametrize("mark", ["", "PRAGMA application_id = 0"], ids=["now", "release 0.1.0"])
def test_reseeds_own_older_store_is_upgraded_with_a_backup(old, mark):
    change(old.database, mark)
    before = contents(old.database)
    out = old.call(SWEEP).out
    (backup,) = old.database.parent.glob("old.db.*")
    assert "1 already done" in out
    assert f"Its backup is {backup}" in out
    assert contents(backup) == before != contents(old.database)
    assert "backup" not in old.call(SWEEP).out


def test_an_upgrade_that_fails_halfway_changes_nothing(old, monkeypatch):
    def halfway(configuration, _):
        configuration.attributes["connection"].exec_driver_sql("DROP TABLE params")
        raise RuntimeError("no room")

    monkeypatch.setattr("alembic.command.upgrade", halfway)
    before = old.database.read_bytes()
    assert "(no room), which is unchanged" in old.call("report", status=2).err
    assert old.database.read_bytes() == before
    assert not list(old.database.parent.glob("old.db.*"))


def test_a_store_from_a_newer_mlflow_says_so(old):
    change(old.database, "UPDATE alembic_version SET version_num = 'yet_to_come'")
    before = old.database.read_bytes()
    assert "pip install --upgrade mlflow" in old.call("report", status=2).err
    assert old.database.read_bytes() == before


def test_a_database_of_something_else_is_refused(work, monkeypatch):
    change(work.folder / "lab.db", "CREATE TABLE samples (name)")
    monkeypatch.setenv("MLFLOW_TRACKING_URI", "sqlite:///lab.db")
    assert "tables that are not MLflow's" in work.call(SWEEP, status=2).err
    assert len(contents(work.folder / "lab.db")) == 3
