"""Reaching the tracking store: this folder's, or the one that MLFLOW_TRACKING_URI names."""

import logging
import os
import re
import sqlite3
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from mlflow import MlflowClient
from mlflow.exceptions import MlflowException
from sqlalchemy.exc import SQLAlchemyError

from reseed.errors import Halt, ReseedError
from reseed.tracking import local, schema, sqlite
from reseed.tracking.retries import with_retries

DEFAULT_DATABASE = Path("mlruns", "mlflow.db")
SQLITE = "sqlite:///"
DATABASES = ("postgresql", "mysql", "mssql", "sqlite")  # also with a +driver

# It logs each database error with a traceback, and then raises it.
logging.getLogger("mlflow.store.db.utils").addFilter(lambda _: False)


def tracking_uri() -> str:
    """The store that commands in this folder use."""
    uri = os.environ.get("MLFLOW_TRACKING_URI") or local.database_uri(DEFAULT_DATABASE)
    database = _database(uri)
    return local.database_uri(database) + "".join(uri.partition("?")[1:]) if database else uri


def without_credentials(text: str, uri: str) -> str:
    """`text` without the parts of `uri` that may be secret: its login and its query."""
    if uri.startswith(SQLITE):
        return text
    login, _, address = uri.partition("://")[2].rpartition("@")
    query = address.partition("?")[2]
    for whole in filter(None, [login and f"{login}@", query and f"?{query}"]):
        text = text.replace(whole, "")
    # A library that cannot parse a password quotes it in pieces.
    user, _, password = login.partition(":")
    values = [*re.split(r"[/?#@]", password or user), *re.findall(r"=([^&]{4,})", query)]
    for secret in filter(None, [*values, *map(unquote, values)]):
        text = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", "***", text)
    return text


@cache
def _keep_out_of_logs(uri: str) -> None:
    """MLflow and urllib3 log the addresses that they retry."""
    if without_credentials(uri, uri) == uri:
        return
    plain = logging.getLogRecordFactory()

    def redacted(*arguments: Any, **options: Any) -> logging.LogRecord:
        record = plain(*arguments, **options)
        text = logging.Formatter().format(record)  # with its traceback
        record.msg, record.args = without_credentials(text, uri), None
        record.exc_info = record.exc_text = None
        return record

    logging.setLogRecordFactory(redacted)


def _database(uri: str) -> Path | None:
    path = unquote(uri.removeprefix(SQLITE).partition("?")[0])
    return Path(path).absolute() if uri.startswith(SQLITE) else None


def _no_runs(place: object) -> ReseedError:
    return ReseedError(
        f"There are no runs in {place}. Start a sweep with `reseed run`, "
        "go to the folder where you ran one, or set MLFLOW_TRACKING_URI."
    )


class Connection:
    def __init__(self, uri: str | None = None, *, create: bool = False) -> None:
        self.uri = uri or tracking_uri()
        self.database = _database(self.uri)
        self.is_read_only = False
        _keep_out_of_logs(self.uri)
        with self.explaining_errors():
            if self.database:
                self._open_file(self.database, create)
            elif self.uri.startswith(DATABASES):
                self._check_database(create)
            self.client = with_retries(MlflowClient(self.uri), self.uri)

    def _open_file(self, database: Path, create: bool) -> None:
        self.is_read_only = local.is_read_only(database)
        if create:
            self.require_writable()
        elif sqlite.is_blank(database):
            raise _no_runs(database.parent)
        if self.is_read_only:
            self.uri = local.database_uri(local.prepare_for_reading(database))
        else:
            local.prepare(database)

    def _check_database(self, create: bool) -> None:
        """This also meets a wrong password, which MLflow would try for 100 seconds."""
        found, place = schema.of(self.uri), without_credentials(self.uri, self.uri)
        if found is schema.Schema.EMPTY and not create:
            raise _no_runs(place)
        schema.require_current(found, place)

    def require_writable(self) -> None:
        if self.is_read_only:
            raise Halt(
                f"The store {self.database} is read-only. To add to it, copy its folder to a "
                "place where you can write."
            )

    @contextmanager
    def explaining_errors(self) -> Iterator[None]:
        try:
            yield
        except (MlflowException, SQLAlchemyError, sqlite3.Error, OSError, ImportError) as error:
            cause = (str(error).strip() or type(error).__name__).splitlines()[0]
            problem = without_credentials(f"{self.database or self.uri} ({cause})", self.uri)
            problem = textwrap.shorten(problem, 500, placeholder=" ...)")
            if self.uri.startswith("http") and "?" in self.uri:
                problem += ". MLflow takes no query in its address: set MLFLOW_TRACKING_TOKEN"
            raise Halt(
                f"Could not use the MLflow store at {problem}. "
                "Check that it can be reached and has free space, or set MLFLOW_TRACKING_URI to "
                "another. Finished runs are kept: the same command does the rest."
            ) from None
