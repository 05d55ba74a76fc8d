"""The tracking store, as a set of experiments."""

import uuid
from contextlib import suppress

from mlflow.exceptions import MlflowException

from reseed.errors import ReseedError, did_you_mean
from reseed.records import FORMAT
from reseed.tracking import local
from reseed.tracking.connection import Connection
from reseed.tracking.experiment import Experiment

OPENS_ON_RUNS = {"mlflow.experimentKind": "custom_model_development"}  # in the UI, not on traces


class Store(Connection):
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
