"""Whether a database is in this MLflow's layout.

MLflow migrates an older one as it opens it, and then its owner's MLflow no longer can.
"""

import shlex
from enum import Enum
from functools import cache
from importlib.resources import files

import mlflow
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from mlflow.store.db.utils import Base, create_sqlalchemy_engine
from sqlalchemy import inspect

from reseed.errors import Halt

Schema = Enum("Schema", "EMPTY OLDER CURRENT NEWER UNRELATED")


def of(uri: str) -> Schema:
    with create_sqlalchemy_engine(uri).connect() as connection:
        tables = set(inspect(connection).get_table_names()) - {"alembic_version"}
        revision = MigrationContext.configure(connection).get_current_revision()
        connection.invalidate()
    if not {"experiments", "runs", "params"} <= tables:
        return Schema.UNRELATED if tables else Schema.EMPTY
    if revision == _revisions()[0] and tables.issuperset(Base.metadata.tables):
        return Schema.CURRENT
    return Schema.OLDER if revision in [*_revisions(), None] else Schema.NEWER


def require_current(found: Schema, place: object, uri: str | None = None) -> None:
    """`uri` is shown in the remedy, so give none that may hold a password."""
    address = shlex.quote(uri) if uri else '"$MLFLOW_TRACKING_URI"'
    problems = {
        Schema.OLDER: f"is from an older MLflow than this one, {mlflow.__version__}. reseed "
        "leaves it as it is, because the older MLflow could not open it after an upgrade. To "
        f"upgrade it, make a backup and then run `mlflow db upgrade {address}`",
        Schema.NEWER: f"is from a newer MLflow than this one, {mlflow.__version__}. Run "
        "`pip install --upgrade mlflow` where reseed is installed",
        Schema.UNRELATED: "holds tables that are not MLflow's. Give reseed an empty database",
    }
    if found in problems:
        raise Halt(
            f"The database {place} {problems[found]}; or set MLFLOW_TRACKING_URI to another store."
        )


@cache
def _revisions() -> list[str]:
    """All that this MLflow knows, the latest first."""
    scripts = ScriptDirectory(str(files("mlflow.store.db_migrations")))
    return [script.revision for script in scripts.walk_revisions()]
