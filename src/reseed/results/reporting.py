"""`reseed report`: collect the studies, describe the clusters in focus, and build the page."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

import numpy as np

from reseed import aggregation, report
from reseed.aggregation import Study
from reseed.aggregation.recommendation import in_focus
from reseed.aggregation.territories import sample_territories
from reseed.cache import digest
from reseed.data import Dataset
from reseed.errors import ReseedError
from reseed.markers import describe_groups
from reseed.metrics import LEFT_OUT
from reseed.report.failures import guard
from reseed.report.terminal import say, show_answer, show_study
from reseed.results import choosing, training_data
from reseed.results.screening import screen_rare_groups
from reseed.tracking import MarkerRecord, Store

MOST_NODES = 50  # up to which the nodes of a map are clusters worth describing

Grouping = tuple[str, np.ndarray, Sequence[str]]  # what the groups are, each sample's, their names


def write_report(
    store: Store,
    names: list[str],
    sweeps: list[str] | None = None,
    rare: list[str] | None = None,
    configs: Sequence[str] = (),
    path: str | None = None,
    *,
    show_tables: bool = True,
    overwrite: bool = False,
) -> Path:
    studies = aggregation.collect(store, names, sweeps, rare)
    for study in studies:
        with guard("The check of the rare groups") as lines:
            screen_rare_groups(store, study, path)
        study.unchecked += "".join(lines)
    for wanted in configs:
        found = {study: choosing.matching(study, wanted) for study in studies}
        if not any(found.values()):
            choosing.configuration(studies[0], wanted)  # raises, and lists the choices
        for study, configuration in found.items():
            study.asked_for += filter(None, [configuration])
    for study in studies:
        if show_tables:
            show_study(study)
        with guard("The answer"):
            show_answer(study)
        with guard("The markers") as lines:
            _describe(store, study, path)
        study.why_no_markers += "".join(lines)
    return report.build(store, studies, names, sweeps, overwrite)


def _describe(store: Store, study: Study, path: str | None) -> None:
    """Markers need the data. Once made they are stored, and later reports do without it."""
    experiment = store.experiment(study.configurations[0].experiment)
    dataset = cache(partial(training_data.clustered, study.data, path))
    for title, groups, names in _groupings(study):
        key = digest(study.data.fingerprint, groups.astype(np.int32), list(names))
        try:
            stored = experiment.markers(key)
            study.markers[title] = stored or _made(dataset, groups, names)
        except training_data.DataIsGone as error:
            study.why_no_markers = str(error)
            continue
        if not stored:
            with suppress(ReseedError):  # logging the report will say that the store is read-only
                experiment.save_markers(key, study.markers[title])
    if study.why_no_markers:
        say(f"Markers are missing. {study.why_no_markers}", style="yellow")


def _made(dataset: Callable[[], Dataset], groups: np.ndarray, names: Sequence[str]) -> MarkerRecord:
    seen = groups != LEFT_OUT
    X, features = dataset().measured, dataset().measured_features
    X = X if seen.all() else X[seen]
    return MarkerRecord(list(describe_groups(X, groups[seen], names, features)))


def _groupings(study: Study) -> Iterator[Grouping]:
    if study.rare_groups:
        names = [str(number + 1) for number in range(len(study.rare_groups))]
        yield "Candidate rare groups", study.rare_group_of_samples, names
    for c in in_focus(study):
        if c.is_map:
            yield f"Territories of {c.title}", *sample_territories(c, study.data)
        if not c.is_map or c.prototypes <= MOST_NODES:
            yield f"Clusters of {c.title}", c.partition, c.cluster_names.tolist()
