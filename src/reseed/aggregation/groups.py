"""Clusters followed across configurations: the small ones that recur, and how large ones split."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from reseed import metrics
from reseed.aggregation.configuration import Configuration
from reseed.aggregation.trust import DISSOLVED, STABLE

SMALL = 0.05  # of the samples
LEAST_SIZE = 3
LEAST_OTHER_RUNS = 2
STABLE_ALONE, LEAST_SIZE_ALONE = 0.95, 8  # for a group that nothing else confirms


@dataclass(frozen=True)
class RareGroup:
    configuration: Configuration  # the one in which it is most stable
    cluster: int
    jaccard: float
    samples: np.ndarray
    found_by: list[Configuration]  # those whose typical run has nearly the same cluster


def rare_groups(configurations: list[Configuration]) -> list[RareGroup]:
    """Small, stable clusters that other methods or capacities confirm, the best confirmed first."""
    candidates = [group for c in configurations for group in _candidates(c, configurations)]
    candidates.sort(key=lambda group: (-len(group.found_by), -group.jaccard))
    kept: list[RareGroup] = []
    taken = np.zeros(len(configurations[0].partition) if configurations else 0, bool)
    for group in candidates:
        if _is_confirmed(group) and taken[group.samples].mean() < DISSOLVED:
            kept.append(group)
            taken[group.samples] = True
    return kept


def _is_confirmed(group: RareGroup) -> bool:
    """Methods of one capacity cut even structureless data alike, so they confirm nothing."""
    capacities = [c.prototypes for c in group.found_by if c.has_fixed_capacity]
    kinds = {None if c.has_fixed_capacity else c.method for c in group.found_by}
    alone = group.jaccard >= STABLE_ALONE and len(group.samples) >= LEAST_SIZE_ALONE
    across_capacities = max(capacities, default=0) >= 2 * min(capacities, default=1)
    return across_capacities or len(kinds) > 1 or (alone and not group.configuration.is_map)


def _candidates(own: Configuration, configurations: list[Configuration]) -> list[RareGroup]:
    if not (trust := own.trust) or len(trust.jaccards) < LEAST_OTHER_RUNS:
        return []
    small = (trust.sizes >= LEAST_SIZE) & (trust.sizes <= SMALL * len(trust.partition))
    chosen = np.flatnonzero(small & (trust.jaccard >= STABLE))
    if not len(chosen):
        return []
    typical = np.array([c.representative.partition for c in configurations])
    matches = metrics.recurrence(trust.partition, typical).jaccard >= STABLE
    return [
        RareGroup(
            own,
            int(cluster),
            float(trust.jaccard[cluster]),
            np.flatnonzero(trust.partition == cluster),
            [c for c, found in zip(configurations, matches[:, cluster], strict=True) if found],
        )
        for cluster in chosen
    ]


def ladders(configurations: list[Configuration]) -> dict[str, list[Configuration]]:
    """Each series that was run at several capacities, by rising capacity."""
    series = defaultdict(list)
    for c in sorted(configurations, key=lambda c: c.prototypes):
        series[c.series].append(c)
    return {name: own for name, own in series.items() if own[0].prototypes < own[-1].prototypes}
