"""A store in a folder: an SQLite file, with the artifacts beside it."""

import sqlite3
from contextlib import closing
from pathlib import Path
from urllib.parse import quote

from filelock import FileLock
from mlflow import MlflowClient

ARTIFACTS = "artifacts"


def database_uri(database: Path) -> str:
    return f"sqlite:///{quote(database.as_posix(), safe='/:')}"


def artifact_location(database: Path, folder: str) -> str:
    return (database.parent / ARTIFACTS / folder).as_uri()


def prepare(database: Path) -> None:
    """Create the store if it is new, and mend its paths if its folder has moved."""
    with FileLock(database.parent / "locks" / "store"):
        if not database.exists():
            _create(database)
        _follow_move(database)


def _create(database: Path) -> None:
    """Under another name first: a store whose migrations were cut short never opens again."""
    unfinished = database.with_suffix(".unfinished")
    for leftover in database.parent.glob(f"{unfinished.name}*"):
        leftover.unlink()
    MlflowClient(database_uri(unfinished))
    with closing(sqlite3.connect(unfinished)) as source:
        source.execute("VACUUM INTO ?", [f"{unfinished}-copy"])  # MLflow keeps the first open
    Path(f"{unfinished}-copy").replace(database)
    unfinished.unlink()


def _follow_move(database: Path) -> None:
    """MLflow records absolute artifact paths, and has no call that changes them."""
    with closing(sqlite3.connect(database, timeout=60)) as connection, connection:
        ours = connection.execute(
            "SELECT experiment_id, artifact_location FROM experiments JOIN experiment_tags"
            " USING (experiment_id) WHERE key = 'reseed.format'"
        ).fetchall()
        for experiment, old in ours:
            new = artifact_location(database, old.rsplit("/", 1)[-1])
            if new != old and f"/{ARTIFACTS}/" in old and (database.parent / ARTIFACTS).is_dir():
                connection.execute(
                    "UPDATE experiments SET artifact_location = ? WHERE experiment_id = ?",
                    [new, experiment],
                )
                connection.execute(
                    "UPDATE runs SET artifact_uri = ? || '/' || run_uuid || '/artifacts'"
                    " WHERE experiment_id = ?",
                    [new, experiment],
                )
