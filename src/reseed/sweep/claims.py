"""Agreeing with the store, and with other sweeps, on which runs are this sweep's to do."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from filelock import FileLock, Timeout

from reseed.cache import Cache, digest
from reseed.report.terminal import say
from reseed.sweep.batch import Batch
from reseed.tracking import RunIdentity, Store


@contextmanager
def claimed(store: Store, batches: list[Batch]) -> Iterator[None]:
    """Sweeps that could repeat each other's runs take turns. A fixed order rules out deadlock."""
    names = {
        digest(batch.experiment, identity.fingerprint, identity.method)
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


def register(store: Store, batch: Batch, name: str, command: str) -> list[RunIdentity]:
    """Record what the batch is to run, and return the runs that the store lacks."""
    record = batch.record(name, command)
    with _lock(store, "records"):
        experiment = store.start_experiment(batch.experiment)
        experiment.save_data(batch.data)
        experiment.save_sweep(record)
    experiment.close_abandoned_runs()
    finished = experiment.reuse(record)
    return [identity for identity in batch.launches if identity.key not in finished]


def _lock(store: Store, name: str) -> FileLock:
    if store.database:
        return FileLock(store.database.parent / "locks" / name)
    return Cache.from_environment().lock(digest(store.uri, name))
