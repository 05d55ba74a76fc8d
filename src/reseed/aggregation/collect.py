"""Querying the store, and sorting its runs into studies and configurations."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from reseed.aggregation.configuration import Configuration, hardest
from reseed.aggregation.study import Study, require_classes
from reseed.errors import ReseedError, did_you_mean
from reseed.tracking import DataRecord, Experiment, Store, StoredRun, SweepRecord

Titled = TypeVar("Titled", Study, Configuration)


@dataclass(frozen=True)
class Source:
    """An experiment's runs, or one of its sweeps'."""

    experiment: Experiment
    sweep: str | None
    plans: list[SweepRecord]
    runs: list[StoredRun]


def collect(
    store: Store, names: list[str], sweeps: list[str] | None = None, rare: list[str] | None = None
) -> list[Study]:
    """A study for each data set in these experiments, or in these sweeps of them."""
    sources = list(_sources([store.experiment(name) for name in names], sweeps))
    data: dict[str, DataRecord] = {}
    for source in sources:
        for fingerprint in dict.fromkeys(run.identity.fingerprint for run in source.runs):
            data[fingerprint] = source.experiment.data(fingerprint)
    require_classes(rare, list(data.values()))
    studies = [_study(record, sources, rare) for record in data.values()]
    studies = [study for study in studies if study.configurations]
    if not studies:
        raise ReseedError(f"No run of {' or '.join(names)} has finished. Run its sweep again.")

    for study in _namesakes(studies):
        study.title += _changed_preprocessing(study, studies)
    for study in _namesakes(studies):
        study.title += f" [{study.data.fingerprint[:6]}]"
    return studies


def _sources(experiments: list[Experiment], sweeps: list[str] | None) -> Iterator[Source]:
    plans = {experiment: experiment.sweeps() for experiment in experiments}
    known = sorted({plan.name for found in plans.values() for plan in found})
    for sweep in set(sweeps or []) - set(known):
        raise ReseedError(
            f"There is no sweep named {sweep!r}.{did_you_mean(sweep, known)} "
            f"The sweeps are: {', '.join(known)}."
        )
    for experiment in experiments:
        experiment.close_abandoned_runs()
        runs = experiment.runs()
        if not sweeps:
            yield Source(experiment, None, plans[experiment], runs)
        for sweep in sweeps or []:
            # By plan, not by tag: a sweep also owns the runs that it found already done.
            own = [plan for plan in plans[experiment] if plan.name == sweep]
            keys = {key for plan in own for key in plan.runs}
            yield Source(experiment, sweep, own, [r for r in runs if r.identity.key in keys])


def _study(data: DataRecord, sources: list[Source], rare: list[str] | None) -> Study:
    found: list[Configuration] = []
    missing, left_out = [], []
    for source in sources:
        own = list(_configurations(source, data))
        found += own
        present = {run.identity.key for configuration in own for run in configuration.runs}
        for plan in source.plans:
            if plan.fingerprint == data.fingerprint:
                missing += _missing(plan, present)
                left_out += plan.left_out
    found.sort(
        key=lambda c: (c.method, c.has_fixed_capacity and c.prototypes, _naturally(c.config))
    )
    for origin in ("experiment", "sweep"):
        if len({getattr(c, origin) for c in found}) > 1:
            for c in found:
                c.qualifier += f" [{getattr(c, origin)}]"
    blocks = {c.title for c in found if not c.scattered}
    scattered = [c for c in found if c.scattered and c.title in blocks]
    ordinary = [c for c in found if c not in scattered]
    for c in ordinary:
        c.qualifier += " [scattered seeds]" if c.scattered else ""
    for c in _namesakes(ordinary):
        c.qualifier += f" [{c.runs[0].identity.setup[:6]}]"
    return Study(
        data.title, data, ordinary, scattered, missing, list(dict.fromkeys(left_out)), rare
    )


def _configurations(source: Source, data: DataRecord) -> Iterator[Configuration]:
    families: dict[str, dict[str, list[StoredRun]]] = defaultdict(lambda: defaultdict(list))
    for run in source.runs:
        if (identity := run.identity).fingerprint == data.fingerprint:
            families[identity.whole_setup or identity.setup][identity.setup].append(run)
    for family in families.values():
        found = dict(filter(None, (_replicates(source, data, runs) for runs in family.values())))
        whole = next((c for c in found if not c.resampling), None)
        for c in found:
            judges = hardest([*found]) if c is whole else c
            c.judge(judges, found[judges])
            c.resamples = None if c is whole else whole
            yield c


def _replicates(
    source: Source, data: DataRecord, runs: list[StoredRun]
) -> tuple[Configuration, np.ndarray] | None:
    intact: dict[str, tuple[StoredRun, np.ndarray]] = {}  # a fit logged twice counts once
    for run in sorted(runs, key=lambda run: run.identity.seed or 0):
        key = run.identity.key
        if key not in intact and (partition := source.experiment.assignments(run)) is not None:
            intact[key] = run, partition
    if not intact:
        return None
    kept, rows = zip(*intact.values(), strict=True)
    experiment, partitions = source.experiment, np.stack(rows)
    given = list(kept), partitions, data.labels, experiment.exhibits
    return Configuration.of(experiment.name, source.sweep, *given), partitions


def _missing(plan: SweepRecord, present: set[str]) -> list[str]:
    counts = Counter(config for key, config in plan.runs.items() if key not in present)
    if not counts:
        return []
    listed = ", ".join(f"{count} of {config}" for config, count in counts.items())
    return [
        f"Sweep {plan.name} lacks {counts.total():,} of its {len(plan.runs):,} runs: {listed}. "
        f"To finish it:\nreseed run -m {plan.command}"
    ]


def _changed_preprocessing(study: Study, studies: list[Study]) -> str:
    return "".join(
        f" [{key}={str(value).lower()}]"
        for key, value in study.data.preprocessing.items()
        if any(other.data.preprocessing.get(key) != value for other in studies)
    )


def _namesakes(items: list[Titled]) -> list[Titled]:
    titles = Counter(item.title for item in items)
    return [item for item in items if titles[item.title] > 1]


def _naturally(text: str) -> list[str]:
    """A sort key under which k=20 comes before k=100."""
    return [part.zfill(12) if part.isdigit() else part for part in re.split(r"(\d+)", text)]
