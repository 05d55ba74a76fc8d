"""From the store to results: which runs, which data and which options make each study."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache, partial

from reseed import refitting
from reseed.analysis import Matrices, Options, Runs, Source, Unmeasurable, analyse
from reseed.analysis.runs import Measured
from reseed.cohorts import Cohort, choose, cohorts_of, selector
from reseed.data.recall import DataIsGone, recall
from reseed.errors import ReseedError, did_you_mean, require_name
from reseed.failures import guard
from reseed.records import DataRecord, Measurement
from reseed.result import StudyResult
from reseed.tracking import Experiment, Store
from reseed.valleys import Valleys


def results(
    store: Store,
    names: Sequence[str],
    *,
    sweeps: Sequence[str] = (),
    data: str | None = None,
    data_path: str | None = None,
    only_one: bool = False,
    rare: Sequence[str] | None = None,
    configs: Sequence[str] = (),
    markers: bool = True,
) -> list[StudyResult]:
    """A study for each cohort in these experiments, or in these sweeps of them.

    Without `rare`, the classes are those that the experiments were last told to follow.
    """
    experiments = [store.experiment(name) for name in names]
    sources = list(sources_of(experiments, sweeps))
    cohorts = cohorts_of(experiments, sources)
    current = [cohort for cohort in cohorts if cohort.is_current]
    chosen = [choose(cohorts, data)] if only_one or data else current
    require_classes(rare, [cohort.data for cohort in chosen])
    stored = [name for own in experiments for name in own.catalogue.options().get("rare", [])]
    wanted = list(dict.fromkeys(stored)) if rare is None else rare
    unknown = [name for name in wanted if not any(name in c.data.classes for c in cohorts)]
    given = Options(wanted, configs, markers, unknown)

    def runs_on(cohort: Cohort) -> Runs:
        keeper = next(own for own in experiments if own.name in dict(cohort.sources))
        return Runs(
            cohort.title,
            cohort.data,
            cohort.representations,
            [_on(cohort, source) for source in sources],
            partial(_measure, keeper, lru_cache(1)(partial(recall, path=data_path))),
            Valleys,
            cohort.earlier,
            "" if current == [cohort] else selector(cohort, cohorts),
            cohort.is_current,
            refitting,
        )

    return [analyse(runs_on(cohort), given) for cohort in chosen]


def experiment_name(store: Store, given: str | None) -> str:
    require_name(name := only_experiment(store) if given is None else given)
    return name


def only_experiment(store: Store) -> str:
    if len(names := store.names()) != 1:
        raise ReseedError(f"Choose an experiment with name=NAME. There are: {', '.join(names)}.")
    return names[0]


def require_classes(names: Sequence[str] | None, data: Sequence[DataRecord]) -> None:
    classes = list(dict.fromkeys(name for record in data for name in record.classes))
    for name in names or []:
        if not classes:
            raise ReseedError("rare= names classes, but the data has no labels. Set data.label.")
        if name not in classes:
            raise ReseedError(
                f"There is no class named {name!r}.{did_you_mean(name, classes)} "
                f"The classes are: {', '.join(classes)}."
            )


def sources_of(experiments: list[Experiment], sweeps: Sequence[str] = ()) -> Iterator[Source]:
    plans = {experiment: experiment.catalogue.sweeps() for experiment in experiments}
    known = sorted({plan.name for found in plans.values() for plan in found})
    for sweep in set(sweeps) - set(known):
        raise ReseedError(
            f"There is no sweep named {sweep!r}.{did_you_mean(sweep, known)} "
            f"The sweeps are: {', '.join(known)}."
        )
    for own in experiments:
        own.close_abandoned_runs()
        source = Source(own.name, None, plans[own], own.runs(), own.assignments, own.outputs)
        if not sweeps:
            yield source
        for sweep in sweeps:
            # By plan, not by tag: a sweep also owns the runs that it found already done.
            planned = [plan for plan in source.plans if plan.name == sweep]
            keys = {key for plan in planned for key in plan.runs}
            runs = [run for run in source.runs if run.identity.key in keys]
            yield replace(source, sweep=sweep, plans=planned, runs=runs)


def _on(cohort: Cohort, source: Source) -> Source:
    keys = cohort.representations
    runs = [run for run in source.runs if run.identity.representation in keys]
    return replace(source, plans=[p for p in source.plans if p.representation in keys], runs=runs)


def _measure(
    experiment: Experiment,
    matrices: Callable[[DataRecord], Matrices],
    key: str,
    data: DataRecord,
    compute: Callable[[Matrices], Measured],
) -> Measured:
    """It takes the matrix, so it is stored, and later reports do without."""
    if stored := experiment.catalogue.measurement(key):
        return stored.groups
    try:
        with guard("They") as failure:
            groups = compute(matrices(data))
    except DataIsGone as error:
        failure.append(str(error))
    if failure:
        raise Unmeasurable(*failure)
    with suppress(ReseedError):  # a store that is read-only
        experiment.catalogue.save_measurement(key, Measurement(groups))
    return groups
