"""Agreeing with the store, and with other sweeps, on which runs are this sweep's to do."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace

from filelock import FileLock, Timeout

from reseed import metrics
from reseed.cache import Cache, digest
from reseed.console import say
from reseed.data.recall import as_recorded
from reseed.records import DataRecord, RunIdentity
from reseed.sweep.batch import Batch
from reseed.sweep.versions import is_reseeds
from reseed.tracking import Experiment, Store


def joining_released_runs(store: Store, batch: Batch) -> Batch:
    """The batch under the keys of runs in format 1, if the experiment has any on its matrix."""
    with _lock(store, "records"):
        catalogue = store.start_experiment(batch.experiment).catalogue
    own, released = batch.data, []
    for record in catalogue.data():
        if not record.cohort and _is_of_cohort(record, own):
            catalogue.set_cohort(record, own.cohort)
            record = replace(record, cohort=own.cohort)
        is_same = (record.cohort, record.preprocessing) == (own.cohort, own.preprocessing)
        released += [record] * (is_same and not record.last_read)
    if not released:
        return batch
    key = max(released, key=lambda record: record.fingerprint == own.fingerprint).representation
    joined = replace(batch, data=replace(own, representation=key), launches={})
    for launch in batch.launches.values():
        changed = {
            target: version
            for target, version in launch.job.versions.items()
            if is_reseeds(target) or catalogue.first_version(target, version) != version
        }
        job = replace(launch.job, representation=key, versions=changed)
        joined.launches[job.identity] = launch._replace(job=job)
    return joined


def _is_of_cohort(record: DataRecord, own: DataRecord) -> bool:
    """Whether today's values, under the record's preprocessing, give the record's matrix."""
    has_same_ids = record.ids.tolist() == own.ids.tolist()
    return has_same_ids and as_recorded(record, dict(own.source["settings"])) is not None


@contextmanager
def locked(store: Store, batches: list[Batch]) -> Iterator[None]:
    """Sweeps that could repeat each other's runs take turns. A fixed order rules out deadlock."""
    names = {
        digest(batch.experiment, identity.representation, identity.method)
        for batch in batches
        for identity in batch.launches
    }
    with ExitStack() as held:
        for name in sorted(names):
            lock = _lock(store, name)
            try:
                held.enter_context(lock.acquire(blocking=False))
            except Timeout:
                say("Waiting for another sweep of the same method on this data to end.")
                held.enter_context(lock)
        yield


def register(
    store: Store, batch: Batch, name: str, command: str, rare: list[str] | None
) -> list[RunIdentity]:
    """Record what the batch is to run, and return the runs that the store lacks."""
    record = batch.record(name, command)
    with _lock(store, "records"):
        experiment = store.experiment(batch.experiment)
        earlier = experiment.catalogue.data()
        experiment.catalogue.save_data(batch.data)
        experiment.catalogue.save_sweep(record)
        if rare is not None:
            experiment.catalogue.save_options(rare=rare)
    experiment.close_abandoned_runs()
    alike = [own for own in earlier if own.representation == batch.data.representation]
    if alike and max(alike, key=lambda own: own.last_read).fingerprint != batch.data.fingerprint:
        _rescore(experiment, batch.data)
    finished = {run.identity.key for run in experiment.reuse(record)}
    return [identity for identity in batch.launches if identity.key not in finished]


def _rescore(experiment: Experiment, own: DataRecord) -> None:
    """Reports score the runs anew. This is for those who read the metrics in MLflow."""
    for run in experiment.runs() if own.labels is not None else ():
        is_alike = run.identity.representation == own.representation
        if is_alike and (partition := experiment.assignments(run)) is not None:
            experiment.update_metrics(run, metrics.run_scores(partition, own.labels, own.classes))


def _lock(store: Store, name: str) -> FileLock:
    if store.database:
        return FileLock(store.database.parent / "locks" / name)
    return Cache.from_environment().lock(digest(store.uri, name))
