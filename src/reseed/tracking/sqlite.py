"""A store's SQLite file: making it, knowing it again, and taking it along to a newer MLflow."""

import shutil
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote

import mlflow.db
import numpy as np

from reseed.cache import Cache, digest
from reseed.console import say
from reseed.errors import Halt
from reseed.tracking import schema

APPLICATION_ID = int.from_bytes(b"seed")  # SQLite's header has a field for the file's maker

# Release 0.1.0 left no such mark. It put the artifacts of MLflow's default experiment in
# artifacts/0. A user's own MLflow may do so too, but then logs its runs by those numbers.
MADE_BY_FIRST_RELEASE = """
SELECT EXISTS (SELECT 1 FROM experiments WHERE artifact_location GLOB 'file:*/artifacts/0')
AND EXISTS (SELECT 1 FROM experiment_tags WHERE experiment_id = 1 AND key = 'reseed.folder')
AND NOT EXISTS (
    SELECT 1 FROM runs WHERE artifact_uri GLOB 'file:*/artifacts/' || experiment_id || '/*'
)
"""


def database_uri(database: Path) -> str:
    return f"sqlite:///{quote(database.as_posix(), safe='/:')}"


@contextmanager
def opened(database: Path) -> Iterator[sqlite3.Connection]:
    with closing(sqlite3.connect(database, timeout=60)) as connection, connection:
        yield connection


def create(database: Path, default_artifacts: str) -> None:
    """From a cached copy, as MLflow's migrations take seconds. It is named once it is whole."""
    empty = Cache.from_environment().get(f"store-{digest(mlflow.__version__)}", _empty_store)
    with _draft(database) as draft:
        draft.write_bytes(empty["bytes"].tobytes())
        with opened(draft) as connection:
            connection.execute(f"PRAGMA application_id = {APPLICATION_ID}")
            connection.execute("UPDATE experiments SET artifact_location = ?", [default_artifacts])
        draft.replace(database)


def is_blank(database: Path) -> bool:
    if not database.exists():
        return True
    with opened(database) as connection:
        return not connection.execute("SELECT 1 FROM sqlite_master").fetchall()


def was_created_by_reseed(database: Path) -> bool:
    """Tags alone cannot tell, since a user's own database gets them too."""
    with opened(database) as connection:
        if connection.execute("PRAGMA application_id").fetchone() == (APPLICATION_ID,):
            return True
        has_tags = connection.execute("PRAGMA table_info(experiment_tags)").fetchall()
        return bool(has_tags and connection.execute(MADE_BY_FIRST_RELEASE).fetchone()[0])


def upgrade(database: Path) -> None:
    """A migration can stop halfway. So a copy is migrated, and put in place in one transaction."""
    backup = database.with_name(f"{database.name}.{time.strftime('%Y%m%d-%H%M%S')}.backup")
    with opened(database) as live, _draft(database) as migrated:
        # What another process wrote in the meantime would be lost.
        live.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT")
        copy(live, migrated)
        migrate(migrated, database)
        with _draft(backup) as draft:
            copy(live, draft)
            shutil.copymode(database, draft)
            draft.replace(backup)
        with opened(migrated) as source:
            source.backup(live)
    say(f"The store was upgraded for MLflow {mlflow.__version__}. Its backup is {backup}.")


def copy(source: sqlite3.Connection, file: Path) -> None:
    file.touch(0o600)
    with opened(file) as target:
        source.backup(target)


def migrate(file: Path, original: Path) -> None:
    try:
        mlflow.db.upgrade.main([database_uri(file)], standalone_mode=False)
        if schema.of(database_uri(file)) is not schema.Schema.CURRENT:
            raise LookupError("tables are missing")
    except Exception as error:  # each of MLflow's scripts has its own ways to fail
        cause = (str(error).strip() or type(error).__name__).splitlines()[0]
        raise Halt(
            f"MLflow {mlflow.__version__} could not upgrade {original} ({cause}), which is "
            "unchanged. Check the free space, or go back to the MLflow that last opened it."
        ) from None


@contextmanager
def _draft(file: Path) -> Iterator[Path]:
    """Its name is fixed, so that what a kill leaves behind is cleared away the next time."""
    folder = file.with_name(f"{file.name}.unfinished")
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    try:
        yield folder / file.name
    finally:
        shutil.rmtree(folder)


def _empty_store() -> dict[str, np.ndarray]:
    with TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        mlflow.MlflowClient(database_uri(Path(scratch, "mlflow.db")))
        with opened(Path(scratch, "mlflow.db")) as connection:
            return {"bytes": np.frombuffer(connection.serialize(), np.uint8)}
