"""The tracking store: this folder's, or the one that MLFLOW_TRACKING_URI names."""

import os
import re
import sqlite3
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import unquote

from mlflow import MlflowClient
from mlflow.exceptions import MlflowException
from sqlalchemy.exc import SQLAlchemyError

from reseed.errors import ReseedError, did_you_mean
from reseed.tracking import local
from reseed.tracking.experiment import Experiment
from reseed.tracking.records import FORMAT

DEFAULT_DATABASE = Path("mlruns", "mlflow.db")
SQLITE = "sqlite:///"
OPENS_ON_RUNS = {"mlflow.experimentKind": "custom_model_development"}  # in the UI, not on traces


def tracking_uri() -> str:
    """The store that commands in this folder use."""
    uri = os.environ.get("MLFLOW_TRACKING_URI") or local.database_uri(DEFAULT_DATABASE)
    database = _database(uri)
    return local.database_uri(database) + "".join(uri.partition("?")[1:]) if database else uri


def without_credentials(text: str, uri: str) -> str:
    """`text` without the parts of `uri` that may be secret: its user, password and query."""
    login, _, address = uri.partition("://")[2].rpartition("@")
    query = address.partition("?")[2]
    # A library that cannot parse a password quotes it in pieces.
    values = [*re.split(r"[/?#@]", login.partition(":")[2]), *re.findall(r"=([^&]*)", query)]
    text = text.replace(f"{login}@", "").replace(f"?{query}", "")
    for secret in filter(None, values):
        text = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", "***", text)
    return text


def _database(uri: str) -> Path | None:
    path = unquote(uri.removeprefix(SQLITE).partition("?")[0])
    return Path(path).absolute() if uri.startswith(SQLITE) else None


class Store:
    def __init__(self, uri: str | None = None, *, create: bool = False) -> None:
        self.uri = uri or tracking_uri()
        self.database = _database(self.uri)
        if self.database and not create and not self.database.exists():
            raise ReseedError(
                f"There are no runs in {self.database.parent}. Start a sweep with `reseed run`, "
                "go to the folder where you ran one, or set MLFLOW_TRACKING_URI."
            )
        with self.explaining_errors():
            if self.database:
                local.prepare(self.database)
            self.client = MlflowClient(self.uri)

    @contextmanager
    def explaining_errors(self) -> Iterator[None]:
        try:
            yield
        except (MlflowException, SQLAlchemyError, sqlite3.Error, OSError, ImportError) as error:
            problem = f"{self.database or self.uri} ({str(error).strip().splitlines()[0]})"
            raise ReseedError(
                f"Could not use the MLflow store at {without_credentials(problem, self.uri)}. "
                "Check that it can be reached and written, or set MLFLOW_TRACKING_URI to another."
            ) from None

    def names(self) -> list[str]:
        """The experiments that reseed has logged to."""
        with self.explaining_errors():
            found = self.client.search_experiments(filter_string="tags.`reseed.format` != ''")
        return sorted(experiment.name for experiment in found)

    def experiment(self, name: str) -> Experiment:
        with self.explaining_errors():
            found = self.client.get_experiment_by_name(name)
        if found is None or found.lifecycle_stage != "active":
            names = self.names()
            raise ReseedError(
                f"There is no experiment named {name!r}.{did_you_mean(name, names)} "
                f"The store holds: {', '.join(names) or 'none'}."
            )
        return Experiment(self, found)

    def start_experiment(self, name: str) -> Experiment:
        """The experiment of this name, created if need be."""
        with self.explaining_errors():
            found = self.client.get_experiment_by_name(name)
            if found is not None and found.lifecycle_stage != "active":
                self._free_name(found.experiment_id, name)
                found = None
            if found is None:
                self._create(name)
            elif "reseed.format" not in found.tags:
                for key, value in self._tags().items():
                    self.client.set_experiment_tag(found.experiment_id, key, value)
        return self.experiment(name)

    def _tags(self) -> dict[str, str]:
        folder = {local.FOLDER_TAG: str(self.database.parent)} if self.database else {}
        return {"reseed.format": str(FORMAT)} | folder

    def _create(self, name: str) -> None:
        folder = uuid.uuid4().hex[:12]
        location = local.artifact_location(self.database, folder) if self.database else None
        try:
            self.client.create_experiment(name, location, self._tags() | OPENS_ON_RUNS)
        except MlflowException as error:
            if error.error_code != "RESOURCE_ALREADY_EXISTS":  # another sweep was quicker
                raise

    def _free_name(self, experiment_id: str, name: str) -> None:
        """A deleted experiment blocks its name. It stays restorable under a new one."""
        with suppress(MlflowException):
            self.client.restore_experiment(experiment_id)
            self.client.rename_experiment(experiment_id, f"{name} (deleted, {experiment_id})")
            self.client.delete_experiment(experiment_id)
