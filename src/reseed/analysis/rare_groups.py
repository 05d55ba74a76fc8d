"""Small clusters that recur across runs and configurations, and are not chance clumps."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from reseed import metrics
from reseed.analysis.runs import Matrices, Measure, Measured
from reseed.cache import digest
from reseed.result import Configuration, RareGroup, Scores
from reseed.result.answer import SMALL, Answer
from reseed.result.configuration import DISSOLVED, STABLE

LEAST_SIZE = 3
LEAST_JUDGES = 2
STABLE_ALONE, LEAST_SIZE_ALONE = 0.95, 8  # for a group that nothing else confirms
FITTED_SAMPLES = 1_000  # of each side
SHRINKAGE = 1e-3
STRAYS = 0.1  # other samples that may lie among a group, for each of its own, rounded up
LEAST_MARGIN = 1.0  # standard deviations of the other samples


def of_answer(answer: Answer, configurations: Sequence[Configuration]) -> list[RareGroup]:
    """Its small clusters that are stable and lie apart: the evidence that any split needs."""
    c, tree, jaccards = answer.configuration, answer.tree, answer.jaccards
    assert tree
    assert jaccards is not None
    is_small = answer.sizes <= SMALL * len(c.partition)
    typical = np.array([own.typical.partition for own in (c, *configurations)])
    matches = metrics.recurrence(c.partition, typical).jaccard[1:] >= STABLE
    return [
        RareGroup(
            c,
            cluster,
            float(jaccards[cluster]),
            np.flatnonzero(c.partition == cluster),
            list(compress(configurations, matches[:, cluster])),
            cluster,
        )
        for cluster in np.flatnonzero(is_small & answer.are_stable & tree.lie_apart).tolist()
    ]


def numbered(groups: list[RareGroup]) -> list[RareGroup]:
    return [replace(group, number=number) for number, group in enumerate(groups, 1)]


def candidates(configurations: Sequence[Configuration]) -> list[RareGroup]:
    """Small, stable clusters that other methods or capacities confirm, the best confirmed first."""
    typical = np.array([c.typical.partition for c in configurations])
    found = [group for c in configurations for group in _small(c, configurations, typical)]
    found.sort(key=lambda group: (-len(group.found_by), -group.jaccard))
    kept, taken = [], np.zeros(typical.shape[-1], bool)
    for group in found:
        if taken[group.samples].mean() < DISSOLVED and _is_confirmed(group):
            kept.append(group)
            taken[group.samples] = True
    return kept


def screened(groups: list[RareGroup], scores: Scores, measure: Measure) -> list[RareGroup]:
    """Clumps at the rim of one cloud recur too. Where there are no clusters, they are dropped."""
    counter, members = scores.count_estimator, [group.samples for group in groups]
    if not groups or not counter or counter.prototypes > 1:
        return groups

    def verdicts(matrices: Matrices) -> Measured:
        return [{"outside": verdict} for verdict in lie_outside(matrices.X, members)]

    found = measure(digest("outside", counter.data.fingerprint, *members), counter.data, verdicts)
    return list(compress(groups, (own["outside"] for own in found)))


def lie_outside(X: np.ndarray, groups: list[np.ndarray]) -> list[bool]:
    """A group that lies outside is no part of the cloud, and hides none that lies nearer."""
    cloud, outside = np.arange(len(X)), [False] * len(groups)
    while found := [
        index
        for index, members in enumerate(groups)
        if not outside[index] and _margin(X, members, np.setdiff1d(cloud, members)) >= LEAST_MARGIN
    ]:
        for index in found:
            outside[index], cloud = True, np.setdiff1d(cloud, groups[index])
    return outside


def _small(
    own: Configuration, configurations: Sequence[Configuration], typical: np.ndarray
) -> Iterator[RareGroup]:
    if not (trust := own.trust) or trust.n_judges < LEAST_JUDGES:
        return
    small = (trust.sizes >= LEAST_SIZE) & (trust.sizes <= SMALL * len(trust.partition))
    if len(chosen := np.flatnonzero(small & (trust.jaccard >= STABLE))):
        matches = metrics.recurrence(trust.partition, typical).jaccard >= STABLE
    for cluster in chosen:
        samples = np.flatnonzero(trust.partition == cluster)
        found_by = list(compress(configurations, matches[:, cluster]))
        yield RareGroup(own, int(cluster), float(trust.jaccard[cluster]), samples, found_by)


def _is_confirmed(group: RareGroup) -> bool:
    """Methods of one capacity cut even structureless data alike, so they confirm nothing."""
    capacities = [c.prototypes for c in group.found_by if c.has_fixed_capacity]
    kinds = {None if c.has_fixed_capacity else c.method for c in group.found_by}
    alone = group.jaccard >= STABLE_ALONE and len(group.samples) >= LEAST_SIZE_ALONE
    across_capacities = max(capacities, default=0) >= 2 * min(capacities, default=1)
    return across_capacities or len(kinds) > 1 or (alone and not group.configuration.is_map)


def _margin(X: np.ndarray, members: np.ndarray, others: np.ndarray) -> float:
    """How far the group's middle lies beyond the other samples, where the two differ most."""
    from sklearn.linear_model import Ridge  # slow to import, and seldom needed

    rng = np.random.default_rng(0)
    rows = np.concatenate([rng.permutation(side)[:FITTED_SAMPLES] for side in (members, others)])
    fitted = X[rows].astype(np.float64)
    alpha = SHRINKAGE * len(rows) * fitted.var(axis=0).mean()
    along = X @ Ridge(alpha).fit(fitted, np.isin(rows, members)).coef_.astype(X.dtype)
    cloud = np.sort(along[others])
    lead = np.median(along[members]) - cloud[-1 - math.ceil(STRAYS * len(members))]
    return float(lead / max(cloud.std(), 1e-9 * abs(lead), np.finfo(X.dtype).tiny))
