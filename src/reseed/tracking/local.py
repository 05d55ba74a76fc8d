"""A store in a folder: an SQLite file, with the artifacts beside it."""

import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote

import mlflow
import numpy as np
from filelock import FileLock
from mlflow.utils.file_utils import local_file_uri_to_path
from mlflow.utils.uri import is_local_uri

from reseed.cache import Cache, digest

FOLDER_TAG = "reseed.folder"  # where the store was when the experiment's paths were last right
REPOINT = (
    "UPDATE experiments SET artifact_location = :new WHERE experiment_id = :id",
    "UPDATE runs SET artifact_uri = replace(artifact_uri, :old, :new) WHERE experiment_id = :id",
    "UPDATE experiment_tags SET value = :here WHERE experiment_id = :id AND key = :key",
)


def database_uri(database: Path) -> str:
    return f"sqlite:///{quote(database.as_posix(), safe='/:')}"


def artifact_location(database: Path, folder: str) -> str:
    return (database.parent / "artifacts" / folder).as_uri()


def prepare(database: Path) -> None:
    """Create the store if it is new, and mend its paths if its folder has moved."""
    with FileLock(database.parent / "locks" / "store"):
        if not database.exists():
            _create(database)
        _follow_move(database)


def _create(database: Path) -> None:
    """From a cached copy, as MLflow's migrations take seconds. It is named once it is whole."""
    empty = Cache.from_environment().get(f"store-{digest(mlflow.__version__)}", _empty_store)
    unfinished = database.with_suffix(".unfinished")
    unfinished.write_bytes(empty["bytes"].tobytes())
    with closing(sqlite3.connect(unfinished)) as connection, connection:
        location = artifact_location(database, "0")  # of the experiment that MLflow starts with
        connection.execute("UPDATE experiments SET artifact_location = ?", [location])
    unfinished.replace(database)


def _empty_store() -> dict[str, np.ndarray]:
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        mlflow.MlflowClient(database_uri(Path(scratch, "mlflow.db")))
        with closing(sqlite3.connect(Path(scratch, "mlflow.db"))) as connection:
            return {"bytes": np.frombuffer(connection.serialize(), np.uint8)}


def _follow_move(database: Path) -> None:
    """MLflow records absolute artifact paths, and has no call that changes them.

    Only paths inside the folder's old place change, and only if their files came along.
    """
    here = database.parent
    with closing(sqlite3.connect(database, timeout=60)) as connection, connection:
        moved = connection.execute(
            "SELECT experiment_id, artifact_location, value FROM experiments"
            " JOIN experiment_tags USING (experiment_id) WHERE key = ? AND value != ?",
            [FOLDER_TAG, str(here)],
        ).fetchall()
        for experiment, old, old_folder in moved:
            path = Path(local_file_uri_to_path(old)) if is_local_uri(old) else Path()
            if not path.is_relative_to(old_folder):
                continue
            if (new := here / path.relative_to(old_folder)).is_dir():
                values = {"id": experiment, "old": old, "new": new.as_uri()}
                for statement in REPOINT:
                    connection.execute(statement, values | {"key": FOLDER_TAG, "here": str(here)})
