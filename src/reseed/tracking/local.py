"""A store in a folder: an SQLite file, with the artifacts beside it."""

import atexit
import os
import shutil
from pathlib import Path
from tempfile import mkdtemp

from filelock import FileLock
from mlflow.utils.file_utils import local_file_uri_to_path
from mlflow.utils.uri import is_local_uri

from reseed.tracking import schema, sqlite
from reseed.tracking.schema import Schema
from reseed.tracking.sqlite import database_uri

FOLDER_TAG = "reseed.folder"  # where the store was when the experiment's paths were last right
REPOINT = (
    "UPDATE experiments SET artifact_location = :new WHERE experiment_id = :id",
    "UPDATE runs SET artifact_uri = replace(artifact_uri, :old, :new) WHERE experiment_id = :id",
    "UPDATE experiment_tags SET value = :here WHERE experiment_id = :id AND key = :key",
)

Move = dict[str, object]  # the values for REPOINT


def artifact_location(database: Path, folder: str) -> str:
    return (database.parent / "artifacts" / folder).as_uri()


def is_read_only(database: Path) -> bool:
    """SQLite also needs the folder, for its journal."""
    return database.exists() and not all(os.access(p, os.W_OK) for p in (database, database.parent))


def prepare(database: Path) -> None:
    """Create a store that is new, upgrade one that is old, and mend one that has moved."""
    if not sqlite.is_blank(database) and not sqlite.was_created_by_reseed(database):
        _needs_upgrade(database)  # refuses before even a lock is left in someone's folder
    with FileLock(database.parent / "locks" / "store"):
        if sqlite.is_blank(database):
            sqlite.create(database, artifact_location(database, "0"))
        elif _needs_upgrade(database):
            sqlite.upgrade(database)
        _repoint(database, _moves(database))


def prepare_for_reading(database: Path) -> Path:
    """A read-only store; or, if it is old or has moved, a mended copy for this process."""
    is_old, moves = _needs_upgrade(database), _moves(database)
    if not is_old and not moves:
        return database
    copy = Path(mkdtemp(), database.name)
    atexit.register(shutil.rmtree, copy.parent, ignore_errors=True)
    with sqlite.opened(database) as source:
        sqlite.copy(source, copy)
    if is_old:
        sqlite.migrate(copy, database)
    _repoint(copy, moves)
    copy.chmod(0o400)  # or the UI would seem to save changes
    return copy


def _needs_upgrade(database: Path) -> bool:
    """Refuses a store that is not current and that reseed may not make so."""
    found = schema.of(uri := database_uri(database))
    if found is Schema.OLDER and sqlite.was_created_by_reseed(database):
        return True
    schema.require_current(found, database, uri)
    return False


def _moves(database: Path) -> list[Move]:
    """Only paths inside the folder's old place change, and only if their files came along."""
    here, moves = database.parent, []
    with sqlite.opened(database) as connection:
        elsewhere = connection.execute(
            "SELECT experiment_id, artifact_location, value FROM experiments"
            " JOIN experiment_tags USING (experiment_id) WHERE key = ? AND value != ?",
            [FOLDER_TAG, str(here)],
        ).fetchall()
    for experiment, old, old_folder in elsewhere:
        path = Path(local_file_uri_to_path(old)) if is_local_uri(old) else Path()
        if (
            path.is_relative_to(old_folder)
            and (new := here / path.relative_to(old_folder)).is_dir()
        ):
            paths = {"old": old, "new": new.as_uri(), "here": str(here)}
            moves.append({"id": experiment, "key": FOLDER_TAG, **paths})
    return moves


def _repoint(database: Path, moves: list[Move]) -> None:
    """MLflow records absolute artifact paths, and has no call that changes them."""
    with sqlite.opened(database) as connection:
        for statement in REPOINT:
            connection.executemany(statement, moves)
