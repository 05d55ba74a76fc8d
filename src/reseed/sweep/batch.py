"""The jobs of a sweep that share an experiment and a data set, checked before any is run."""

from dataclasses import dataclass, field

from reseed.data import Dataset
from reseed.errors import DoesNotFit, ReseedError
from reseed.geometry import Draw
from reseed.sweep.plan import Launch
from reseed.sweep.train import load
from reseed.tracking import DataRecord, RunIdentity, SweepRecord

MAX_NAME_LENGTH = 200


@dataclass
class Batch:
    experiment: str
    data: DataRecord
    launches: dict[RunIdentity, Launch] = field(default_factory=dict)
    left_out: list[str] = field(default_factory=list)

    def record(self, sweep: str, command: str) -> SweepRecord:
        runs = {identity.key: identity.configuration for identity in self.launches}
        return SweepRecord(sweep, command, self.data.fingerprint, runs, self.left_out)


def checked_batches(launches: list[Launch], *, leave_out_misfits: bool) -> list[Batch]:
    """Reads each data set, and asks each configuration whether it can run on it."""
    batches: dict[tuple[str, str], Batch] = {}
    misfits: dict[str, str | None] = {}
    # Jobs that share a matrix or a subsample follow each other, and so share its geometry.
    for launch in sorted(
        launches, key=lambda launch: (str(launch.job.data), launch.job.draw or ())
    ):
        job = launch.job
        dataset = load(job.data)
        identity, name = job.identity(dataset), job.experiment(dataset)
        if len(name) > MAX_NAME_LENGTH:
            raise ReseedError(
                f"The name is over {MAX_NAME_LENGTH} characters. Set a shorter name=."
            )
        if (name, dataset.fingerprint) not in batches:
            dataset.require_variation()
            batches[name, dataset.fingerprint] = Batch(name, _record(dataset))
        batch = batches[name, dataset.fingerprint]
        if identity.setup not in misfits:
            misfits[identity.setup] = None
            try:
                job.build().check(*(job.draw or Draw()).shape(*dataset.X.shape))
            except DoesNotFit as error:
                if not leave_out_misfits:
                    raise
                cause = str(error).partition(". ")[0]
                misfits[identity.setup] = f"{identity.configuration}: {cause}."
        if (misfit := misfits[identity.setup]) is None:
            batch.launches.setdefault(identity, launch)
        elif misfit not in batch.left_out:
            batch.left_out.append(misfit)
    for batch in batches.values():
        if not batch.launches:
            raise ReseedError(f"Nothing in this study fits the data. {batch.left_out[0]}")
    return list(batches.values())


def _record(dataset: Dataset) -> DataRecord:
    return DataRecord(
        dataset.fingerprint,
        dataset.name,
        dataset.synthetic,
        dataset.preprocessing,
        list(dataset.notes),
        list(dataset.classes),
        dataset.ids,
        dataset.features,
        dataset.labels,
        dataset.source,
    )
