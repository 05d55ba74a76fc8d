"""What an experiment keeps beside its runs: its data sets, sweeps, measurements and options.

Records are files that never change. What can change is a tag of the experiment.
"""

import json
from dataclasses import replace
from typing import Any

from mlflow import entities

from reseed.cache import digest
from reseed.errors import ReseedError
from reseed.records import DataRecord, Measurement, SweepRecord
from reseed.tracking.artifacts import Artifacts
from reseed.tracking.connection import Connection


class Catalogue:
    def __init__(self, store: Connection, entity: entities.Experiment) -> None:
        self._store, self._name, self._id = store, entity.name, entity.experiment_id
        self._tags, self._files = dict(entity.tags), Artifacts(entity.artifact_location, store.uri)

    def data(self) -> list[DataRecord]:
        return [
            replace(
                record,
                last_read=self._get(f"read/{name}", 0),
                cohort=record.cohort or self._get(f"cohort/{record.fingerprint}", ""),
            )
            for name, record in self._load_all("data", DataRecord).items()
        ]

    def save_data(self, record: DataRecord) -> None:
        """It is the newest from now on, even if it was stored before."""
        source = json.dumps(record.source, default=dict)
        name = f"{digest(record.fingerprint, record.representation, source)}.npz"
        self._save("data", name, record)
        self._set(f"read/{name}", record.last_read)

    def set_cohort(self, record: DataRecord, cohort: str) -> None:
        """For a record in format 1, which names none."""
        self._set(f"cohort/{record.fingerprint}", cohort)

    def first_version(self, target: str, version: str) -> str:
        """Runs in format 1 name no version of another package's class. This one is taken as it."""
        if not self._get(key := f"version/{digest(target)}", None):
            self._set(key, version)
        return self._get(key, None)

    def sweeps(self) -> list[SweepRecord]:
        return list(self._load_all("sweeps", SweepRecord).values())

    def save_sweep(self, record: SweepRecord) -> None:
        name = digest(record.name, sorted(record.runs), record.left_out)
        self._save("sweeps", f"{name}{'-alternative' * record.is_alternative}.npz", record)

    def measurement(self, key: str) -> Measurement | None:
        with self._store.explaining_errors():
            return self._files.load_record("markers", f"{key}.npz", Measurement)

    def save_measurement(self, key: str, record: Measurement) -> None:
        self._save("markers", f"{key}.npz", record)

    def options(self) -> dict[str, Any]:
        return self._get("options", {})

    def save_options(self, **options: Any) -> None:
        self._set("options", self.options() | options)

    def damaged(self) -> ReseedError:
        return ReseedError(
            f"The artifacts of experiment {self._name!r} are missing or damaged. Restore them "
            "beside the database, or run its sweeps again."
        )

    def _load_all(self, folder: str, kind: type[Any]) -> dict[str, Any]:
        with self._store.explaining_errors():
            names = self._files.names(folder)
            records = {name: self._files.load_record(folder, name, kind) for name in names}
        return {name: record for name, record in records.items() if record}

    def _save(self, folder: str, name: str, record: object) -> None:
        self._store.require_writable()
        with self._store.explaining_errors():
            self._files.save_record(folder, name, record)

    def _get(self, key: str, default: Any) -> Any:
        text = self._tags.get(f"reseed.{key}")
        return default if text is None else json.loads(text)

    def _set(self, key: str, value: object) -> None:
        if self._tags.get(tag := f"reseed.{key}") != (text := json.dumps(value)):
            self._store.require_writable()
            with self._store.explaining_errors():
                self._store.client.set_experiment_tag(self._id, tag, text)
            self._tags[tag] = text
