"""One MLflow experiment: a run per fit, and one for each report."""

import json
import re
import time
from collections.abc import Container, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path

import numpy as np
from mlflow import entities

from reseed.cache import digest
from reseed.errors import without_folders
from reseed.outputs import Output, from_arrays, to_arrays
from reseed.records import FORMAT, RECIPE_TAG, RunIdentity, RunResult, StoredRun, SweepRecord
from reseed.tracking import formats, owners
from reseed.tracking.artifacts import Artifacts
from reseed.tracking.catalogue import Catalogue
from reseed.tracking.connection import Connection

ASSIGNMENTS = "assignments.npy"
OUTPUTS = "exhibits.npz"
IDENTITY = "reseed.identity"
CHECKSUM = "reseed.checksum"
HAS_OUTPUTS = "reseed.exhibits"
MAX_TAG_LENGTH = 5000
PAGE_SIZE = 1000


class Experiment:
    def __init__(self, store: Connection, entity: entities.Experiment) -> None:
        self.store, self.name, self.id = store, entity.name, entity.experiment_id
        self._client = store.client
        self.catalogue = Catalogue(store, entity)

    def log_run(self, identity: RunIdentity, result: RunResult) -> None:
        tags = result.tags | {IDENTITY: json.dumps(asdict(identity))}
        tags["config"] = identity.configuration  # to group by in the UI
        tags |= {"sweep": result.sweep, _membership(result.sweep): "true"}
        if len(recipe := json.dumps(result.recipe)) <= MAX_TAG_LENGTH:
            tags[RECIPE_TAG] = recipe
        if result.assignments is not None:
            tags[CHECKSUM] = digest(result.assignments)
        if result.outputs:
            tags[HAS_OUTPUTS] = "true"
        if result.warnings:
            tags["warnings"] = without_folders("\n".join(result.warnings))[:MAX_TAG_LENGTH]
        if result.error:
            tags["error"] = without_folders(result.error)[:MAX_TAG_LENGTH]
        status = "FAILED" if result.error else "FINISHED"
        with self._new_run(identity.title, tags, result.started, status) as run:
            series = {key: [value] for key, value in result.metrics.items()} | result.curves
            params = [entities.Param(key, str(value)) for key, value in result.params.items()]
            self._client.log_batch(run.run_id, _as_metrics(series), params)
            if result.assignments is not None:
                with Artifacts(run.artifact_uri, self.store.uri).writing() as folder:
                    np.save(folder / ASSIGNMENTS, result.assignments)
                    if result.outputs:
                        np.savez_compressed(
                            folder / OUTPUTS, allow_pickle=False, **to_arrays(result.outputs)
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
        with self.store.explaining_errors():
            finished = self._search("attributes.status = 'FINISHED'")
            return [_stored(run) for run in finished if IDENTITY in run.data.tags]

    def intact(self, keys: Container[str]) -> list[StoredRun]:
        """The finished fits with these keys whose artifacts are whole."""
        wanted = (run for run in self.runs() if run.identity.key in keys)
        return [run for run in wanted if self.assignments(run) is not None]

    def reuse(self, plan: SweepRecord) -> list[StoredRun]:
        """The planned fits that are stored whole, now tagged as this sweep's too."""
        found, tag = self.intact(plan.runs), _membership(plan.name)
        with self.store.explaining_errors():
            for run in found:
                if tag not in run.tags:
                    self._client.set_tag(run.run_id, tag, "true")
        return found

    def assignments(self, run: StoredRun) -> np.ndarray | None:
        """None if any artifact of the run is lost or damaged, so that it is run again."""
        with self.store.explaining_errors():
            artifacts = Artifacts(run.artifact_uri, self.store.uri)
            if HAS_OUTPUTS in run.tags and artifacts.load(OUTPUTS) is None:
                return None
            partition = artifacts.load(ASSIGNMENTS)
        # An .npy has no checksum of its own, and a few wrong bytes would still be clusters.
        is_whole = isinstance(partition, np.ndarray) and digest(partition) == run.tags.get(CHECKSUM)
        return partition if is_whole else None

    def outputs(self, run: StoredRun) -> tuple[Output, ...]:
        if HAS_OUTPUTS not in run.tags:
            return ()
        with self.store.explaining_errors():
            return from_arrays(Artifacts(run.artifact_uri, self.store.uri).load(OUTPUTS) or {})

    def update_metrics(self, run: StoredRun, metrics: Mapping[str, float]) -> None:
        changed = {k: [v] for k, v in metrics.items() if run.metrics.get(safe_key(k)) != v}
        if changed:
            with self.store.explaining_errors():
                self._client.log_batch(run.run_id, _as_metrics(changed))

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


def _stored(run: entities.Run) -> StoredRun:
    info, tags = run.info, run.data.tags
    identity = formats.current(RunIdentity, tags["reseed.format"], json.loads(tags[IDENTITY]))
    logged = run.data.params, run.data.metrics, tags
    return StoredRun(identity, info.run_id, info.start_time / 1000, *logged, info.artifact_uri)


def _as_metrics(series: Mapping[str, Iterable[float]]) -> list[entities.Metric]:
    now = int(time.time() * 1000)
    return [
        entities.Metric(safe_key(key), float(value), now, step)
        for key, values in series.items()
        for step, value in enumerate(values)
    ]


def _membership(sweep: str) -> str:
    return safe_key(f"sweeps/{sweep}")


def safe_key(name: str) -> str:
    """`name` in the characters that MLflow allows, and distinct for distinct names."""
    group, slash, rest = name.partition("/")
    safe = re.sub(r"[^\w\- ]", "_", rest).strip()[:100]
    return name if safe == rest else f"{group}{slash}{safe}.{digest(rest)[:6]}"
