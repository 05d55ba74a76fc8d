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
from mlflow.store.db.utils import create_sqlalchemy_engine
from sqlalchemy.exc import SQLAlchemyError

from reseed.errors import Halt, ReseedError
from reseed.tracking import local
from reseed.tracking.retries import patient

DEFAULT_DATABASE = Path("mlruns", "mlflow.db")
SQLITE = "sqlite:///"
DATABASE_SERVERS = ("postgresql", "mysql", "mssql")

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


class Connection:
    def __init__(self, uri: str | None = None, *, create: bool = False) -> None:
        self.uri = uri or tracking_uri()
        self.database = _database(self.uri)
        if self.database and not create and not self.database.exists():
            raise ReseedError(
                f"There are no runs in {self.database.parent}. Start a sweep with `reseed run`, "
                "go to the folder where you ran one, or set MLFLOW_TRACKING_URI."
            )
        _keep_out_of_logs(self.uri)
        with self.explaining_errors():
            if self.database:
                local.prepare(self.database)
            elif self.uri.startswith(DATABASE_SERVERS):
                # MLflow would try a wrong password for 100 seconds.
                with create_sqlalchemy_engine(self.uri).connect() as trial:
                    trial.invalidate()
            self.client = patient(MlflowClient(self.uri), self.uri)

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
