"""Small clusters that recur and lie apart: the evidence that any split of `auto` needs."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import compress, count

import numpy as np

from reseed import metrics
from reseed.analysis.runs import Matrices, Measured, Runs
from reseed.cache import digest
from reseed.metrics import DISSOLVED, STABLE
from reseed.result import Configuration, RareGroup
from reseed.result.answer import SMALL, Answer

VERSION = 2  # of what is stored about the valleys: raise it with that of `AutoCluster`
LEAST_SIZE = 3
LEAST_JUDGES = 2
STABLE_ALONE, LEAST_SIZE_ALONE = 0.95, 8  # for a group that nothing else confirms


def candidates(answer: Answer | None, configurations: Sequence[Configuration]) -> list[RareGroup]:
    """Small, stable clusters. An answer that has its own evidence is the only source of them."""
    typical = np.array([c.typical.partition for c in configurations])

    def small(c: Configuration, jaccards: np.ndarray) -> Iterator[RareGroup]:
        sizes = np.bincount(c.partition[c.partition >= 0], minlength=len(jaccards))
        is_small = (sizes >= LEAST_SIZE) & (sizes <= SMALL * len(c.partition))
        if chosen := np.flatnonzero(is_small & (jaccards >= STABLE)).tolist():
            matches = metrics.recurrence(c.partition, typical).jaccard >= STABLE
        for cluster in chosen:
            samples = np.flatnonzero(c.partition == cluster)
            found_by = list(compress(configurations, matches[:, cluster]))
            yield RareGroup(c, cluster, float(jaccards[cluster]), samples, found_by)

    judged = {
        c: c.trust.jaccard for c in configurations if c.trust and c.trust.n_judges >= LEAST_JUDGES
    }
    if answer and answer.jaccards is not None:
        if answer.tree:
            return list(small(answer.configuration, answer.jaccards))
        judged[answer.configuration] = answer.jaccards
    return [group for c, own in judged.items() for group in small(c, own) if _is_confirmed(group)]


def lying_apart(groups: list[RareGroup], answer: Answer | None, runs: Runs) -> list[RareGroup]:
    """Clumps at the rim of a cloud recur too, and so do the parts of a larger cluster."""
    if answer and (tree := answer.tree):
        return [group for group in groups if tree.lie_apart[group.cluster]]
    broad = answer.configuration.partition if answer else np.zeros(len(runs.data.ids), int)
    by_matrix = defaultdict(list)
    for group in groups:
        by_matrix[group.configuration.data.fingerprint].append(group)
    kept = {group for own in by_matrix.values() for group in _apart(own, broad, runs)}
    return [group for group in groups if group in kept]


def numbered(groups: list[RareGroup], answer: Answer | None) -> list[RareGroup]:
    """One of those that overlap. Any that the answer lacks are numbered on from its clusters."""
    own, kept = answer and answer.configuration, []
    taken = np.zeros(len(groups[0].configuration.partition) if groups else 0, bool)
    groups = sorted(groups, key=lambda group: (-len(group.found_by), -group.jaccard))
    for group in sorted(groups, key=lambda group: group.configuration is not own):
        if taken[group.samples].mean() < DISSOLVED:
            kept.append(group)
            taken[group.samples] = True
    further = count(max(own.prototypes, len(own.cluster_names)) if own else 1)
    return [
        replace(group, number=group.cluster if group.configuration is own else next(further))
        for group in groups
        if group in kept
    ]


def _apart(groups: list[RareGroup], broad: np.ndarray, runs: Runs) -> Iterator[RareGroup]:
    """A part of a cluster fails among its run's clusters, and a clump among the broad ones."""
    sources = list(dict.fromkeys(group.configuration for group in groups))

    def measured(matrices: Matrices) -> Measured:
        valleys, found = runs.valleys(matrices.X), []
        apart, extra = {c: valleys(c.partition) for c in sources}, broad.max() + 1
        for group in groups:
            carved = broad.copy()
            carved[group.samples] = extra
            is_apart = group.cluster in apart[group.configuration] and extra in valleys(carved)
            found.append({"apart": is_apart})
        return found

    data, arrays = sources[0].data, [c.partition for c in sources] + [g.samples for g in groups]
    found = runs.measure(
        digest("valleys", VERSION, data.fingerprint, broad, *arrays), data, measured
    )
    return compress(groups, (own["apart"] for own in found))


def _is_confirmed(group: RareGroup) -> bool:
    """Methods of one capacity cut even structureless data alike, so they confirm nothing."""
    capacities = [c.prototypes for c in group.found_by if c.has_fixed_capacity]
    kinds = {None if c.has_fixed_capacity else c.method for c in group.found_by}
    alone = group.jaccard >= STABLE_ALONE and len(group.samples) >= LEAST_SIZE_ALONE
    across_capacities = max(capacities, default=0) >= 2 * min(capacities, default=1)
    return across_capacities or len(kinds) > 1 or (alone and not group.configuration.is_map)
