"""One MLflow experiment: a run per fit, and beside them the records of its data and sweeps."""

import json
import re
import time
from collections.abc import Container, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

import numpy as np
from mlflow import entities

from reseed.cache import digest
from reseed.errors import ReseedError, without_folders
from reseed.tracking import owners
from reseed.tracking.artifacts import Artifacts
from reseed.tracking.connection import Connection
from reseed.tracking.records import (
    FORMAT,
    RECIPE_TAG,
    DataRecord,
    MarkerRecord,
    RunIdentity,
    RunResult,
    StoredRun,
    SweepRecord,
    require_known_format,
)

ASSIGNMENTS = "assignments.npy"
EXHIBITS = "exhibits.npz"
CHECKSUM = "reseed.checksum"
HAS_EXHIBITS = "reseed.exhibits"
MAX_TAG_LENGTH = 5000
PAGE_SIZE = 1000


class Experiment:
    def __init__(self, store: Connection, entity: entities.Experiment) -> None:
        self.store, self.name, self.id = store, entity.name, entity.experiment_id
        self._client = store.client
        self._records = Artifacts(entity.artifact_location, store.uri)

    def log_run(self, identity: RunIdentity, result: RunResult) -> None:
        tags = result.tags | {"reseed.identity": json.dumps(asdict(identity))}
        tags["config"] = identity.configuration  # to group by in the UI
        tags |= {"sweep": result.sweep, _membership(result.sweep): "true"}
        if len(recipe := json.dumps(result.recipe)) <= MAX_TAG_LENGTH:
            tags[RECIPE_TAG] = recipe
        if result.assignments is not None:
            tags[CHECKSUM] = digest(result.assignments)
        if result.exhibits:
            tags[HAS_EXHIBITS] = "true"
        if result.warnings:
            tags["warnings"] = without_folders("\n".join(result.warnings))[:MAX_TAG_LENGTH]
        if result.error:
            tags["error"] = without_folders(result.error)[:MAX_TAG_LENGTH]
        status = "FAILED" if result.error else "FINISHED"
        with self._new_run(identity.title, tags, result.started, status) as run:
            now = int(time.time() * 1000)
            series = {key: [value] for key, value in result.metrics.items()} | result.curves
            metrics = [
                entities.Metric(safe_key(key), float(value), now, step)
                for key, values in series.items()
                for step, value in enumerate(values)
            ]
            params = [entities.Param(key, str(value)) for key, value in result.params.items()]
            self._client.log_batch(run.run_id, metrics, params)
            if result.assignments is not None:
                with Artifacts(run.artifact_uri, self.store.uri).writing() as folder:
                    np.save(folder / ASSIGNMENTS, result.assignments)
                    if result.exhibits:
                        np.savez_compressed(
                            folder / EXHIBITS, allow_pickle=False, **result.exhibits
                        )

    def log_report(self, folder: Path, title: str) -> None:
        """Store the folder as a run of its own, in place of the last report of this title."""
        key = digest(title)
        with self.store.explaining_errors():
            earlier = list(self._search(f"tags.`reseed.report` = '{key}'"))
            with self._new_run(title, {"reseed.report": key}, time.time(), "FINISHED") as run:
                Artifacts(run.artifact_uri, self.store.uri).upload(folder)
            for outdated in earlier:
                self._client.delete_run(outdated.info.run_id)

    def close_abandoned_runs(self) -> None:
        if self.store.is_read_only:
            return
        with self.store.explaining_errors():
            for run in list(self._search("attributes.status = 'RUNNING'")):
                owner = run.data.tags.get("reseed.owner")
                if owner and owners.is_gone(owner):
                    self._client.set_terminated(run.info.run_id, "KILLED")

    def runs(self) -> list[StoredRun]:
        """The finished fits, oldest first. A fit that was logged twice appears twice."""
        found = []
        with self.store.explaining_errors():
            for run in self._search("attributes.status = 'FINISHED'"):
                if "reseed.identity" in (tags := run.data.tags):
                    require_known_format(tags["reseed.format"])
                    found.append(
                        StoredRun(
                            RunIdentity(**json.loads(tags["reseed.identity"])),
                            run.info.run_id,
                            run.data.params,
                            run.data.metrics,
                            tags,
                            run.info.artifact_uri,
                        )
                    )
        return found

    def intact(self, keys: Container[str]) -> list[StoredRun]:
        """The finished fits with these keys whose artifacts are whole."""
        wanted = (run for run in self.runs() if run.identity.key in keys)
        return [run for run in wanted if self.assignments(run) is not None]

    def reuse(self, plan: SweepRecord) -> set[str]:
        """The keys of the planned fits that are stored whole, now tagged as this sweep's too."""
        found, tag = self.intact(plan.runs), _membership(plan.name)
        with self.store.explaining_errors():
            for run in found:
                if tag not in run.tags:
                    self._client.set_tag(run.run_id, tag, "true")
        return {run.identity.key for run in found}

    def assignments(self, run: StoredRun) -> np.ndarray | None:
        """None if any artifact of the run is lost or damaged, so that it is run again."""
        with self.store.explaining_errors():
            artifacts = Artifacts(run.artifact_uri, self.store.uri)
            if HAS_EXHIBITS in run.tags and artifacts.load(EXHIBITS) is None:
                return None
            partition = artifacts.load(ASSIGNMENTS)
        # An .npy has no checksum of its own, and a few wrong bytes would still be clusters.
        is_whole = isinstance(partition, np.ndarray) and digest(partition) == run.tags.get(CHECKSUM)
        return partition if is_whole else None

    def exhibits(self, run: StoredRun) -> dict[str, np.ndarray]:
        if HAS_EXHIBITS not in run.tags:
            return {}
        with self.store.explaining_errors():
            return Artifacts(run.artifact_uri, self.store.uri).load(EXHIBITS) or {}

    def save_data(self, record: DataRecord) -> None:
        with self.store.explaining_errors():
            self._records.save_record("data", f"{record.fingerprint}.npz", record)

    def data(self, fingerprint: str) -> DataRecord:
        with self.store.explaining_errors():
            record = self._records.load_record("data", f"{fingerprint}.npz", DataRecord)
        if record is None:
            raise ReseedError(
                f"The artifacts of experiment {self.name!r} are missing or damaged. Restore them "
                "beside the database, or run its sweeps again."
            )
        return record

    def save_markers(self, key: str, record: MarkerRecord) -> None:
        self.store.require_writable()
        with self.store.explaining_errors():
            self._records.save_record("markers", f"{key}.npz", record)

    def markers(self, key: str) -> MarkerRecord | None:
        with self.store.explaining_errors():
            return self._records.load_record("markers", f"{key}.npz", MarkerRecord)

    def save_sweep(self, record: SweepRecord) -> None:
        with self.store.explaining_errors():
            name = digest(record.name, sorted(record.runs), record.left_out)
            self._records.save_record("sweeps", f"{name}.npz", record)

    def sweeps(self) -> list[SweepRecord]:
        with self.store.explaining_errors():
            names = self._records.names("sweeps")
            records = [self._records.load_record("sweeps", name, SweepRecord) for name in names]
        return [record for record in records if record]

    @contextmanager
    def _new_run(
        self, title: str, tags: dict[str, str], started: float, status: str
    ) -> Iterator[entities.RunInfo]:
        """A run that gets its status only once all of it is stored."""
        self.store.require_writable()
        tags = tags | {"reseed.format": str(FORMAT), "reseed.owner": owners.this_process()}
        with self.store.explaining_errors():
            run = self._client.create_run(self.id, int(started * 1000), tags, title[:250]).info
            try:
                yield run
            except BaseException as error:
                status = "FAILED" if isinstance(error, Exception) else "KILLED"
                raise
            finally:
                self._client.set_terminated(run.run_id, status)

    def _search(self, condition: str) -> Iterator[entities.Run]:
        """Conditions never hold the user's text: MLflow's filters cannot escape quotes."""
        token, order = None, ["attributes.start_time ASC"]
        while True:
            page = self._client.search_runs(
                [self.id], condition, max_results=PAGE_SIZE, order_by=order, page_token=token
            )
            yield from page
            if not (token := page.token):
                return


def _membership(sweep: str) -> str:
    return safe_key(f"sweeps/{sweep}")


def safe_key(name: str) -> str:
    """`name` in the characters that MLflow allows, and distinct for distinct names."""
    group, slash, rest = name.partition("/")
    safe = re.sub(r"[^\w\- ]", "_", rest).strip()[:100]
    return name if safe == rest else f"{group}{slash}{safe}.{digest(rest)[:6]}"
