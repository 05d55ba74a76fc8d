"""The jobs of a sweep that share an experiment and a data set, checked before any is run."""

import time
from dataclasses import dataclass, field, replace

from reseed.cache import digest
from reseed.errors import DoesNotFit, ReseedError, arguments_named
from reseed.geometry import Draw
from reseed.records import DataRecord, RunIdentity, SweepRecord
from reseed.sweep.plan import Launch
from reseed.sweep.train import load

MAX_NAME_LENGTH = 200


@dataclass
class Batch:
    experiment: str
    data: DataRecord
    launches: dict[RunIdentity, Launch] = field(default_factory=dict)
    left_out: list[str] = field(default_factory=list)
    is_alternative: bool = False

    def record(self, sweep: str, command: str) -> SweepRecord:
        runs = {identity.key: identity.configuration for identity in self.launches}
        return SweepRecord(
            sweep, command, self.data.representation, runs, self.left_out, self.is_alternative
        )


def checked_batches(launches: list[Launch], *, leave_out_misfits: bool) -> list[Batch]:
    """Reads each data set, and asks each configuration whether it can run on it."""
    batches: dict[tuple[str, str, bool], Batch] = {}
    misfits: dict[str, str | None] = {}
    now = time.time()
    # Jobs that share a matrix or a subsample follow each other, and so share its geometry.
    for launch in sorted(
        launches, key=lambda launch: (str(launch.job.data), launch.job.draw or ())
    ):
        dataset = load(launch.job)
        job = replace(launch.job, representation=dataset.representation, source=dataset.source)
        if job.draw and job.draw.samples < 1 and (units := dataset.record().units) is not None:
            job = replace(job, grouping=digest(units))
        identity, name = job.identity, job.experiment(dataset)
        if len(name) > MAX_NAME_LENGTH:
            raise ReseedError(
                f"The name is over {MAX_NAME_LENGTH} characters. Set a shorter name=."
            )
        if not dataset.varies and launch.is_alternative:
            continue
        if not dataset.varies:
            raise ReseedError(
                f"All {len(dataset.X):,} samples have the same values once they are preprocessed, "
                "so there is nothing to cluster. Check that the data holds the measurements."
            )
        if (key := (name, dataset.fingerprint, launch.is_alternative)) not in batches:
            # The newest reading is the study's own, so an alternative counts as a moment older.
            record = dataset.record(now - 1e-3 * launch.is_alternative)
            batches[key] = Batch(name, record, is_alternative=launch.is_alternative)
        batch = batches[key]
        if identity.setup not in misfits:
            misfits[identity.setup] = None
            try:
                with arguments_named(job.keys):
                    job.build().check(*(job.draw or Draw()).shape(*dataset.X.shape))
            except DoesNotFit as error:
                if not (leave_out_misfits or launch.is_alternative):
                    raise
                misfits[identity.setup] = f"{identity.configuration}: {error.cause}"
        if (misfit := misfits[identity.setup]) is None:
            batch.launches.setdefault(identity, launch._replace(job=job))
        elif misfit not in batch.left_out:
            batch.left_out.append(misfit)
    for batch in batches.values():
        if not (batch.launches or batch.is_alternative):
            raise ReseedError(f"Nothing in this study fits the data. {batch.left_out[0]}")
    return [batch for batch in batches.values() if batch.launches]
