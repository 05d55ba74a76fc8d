"""How a clustering fares under other preprocessing of the same values."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from reseed import metrics
from reseed.metrics import STABLE
from reseed.records import differing
from reseed.result.configuration import Configuration
from reseed.result.study import StudyResult
from reseed.result.tables import joined, with_columns

MOSTLY = 0.6  # of a cluster's samples


@dataclass(frozen=True, eq=False)
class Choice:
    """The same method with the same settings, after other preprocessing."""

    configuration: Configuration
    changes: list[str]  # such as data.pca=20
    ari: float
    jaccards: np.ndarray  # for each of the clusters that are being judged
    joined: list[list[int]]  # sets of them that are one cluster here
    parts: np.ndarray  # for each, how many clusters here lie mostly within it

    @property
    def title(self) -> str:
        return " ".join(self.changes)


def choices_for(study: StudyResult, c: Configuration) -> list[Choice]:
    """Fewest changes first. Clusters need not survive the want of a correction for batches."""
    is_corrected = "batch" in c.data.preprocessing
    others = [
        own for own in _siblings(study, c) if ("batch" in own.data.preprocessing) >= is_corrected
    ]
    return sorted((_choice(c, other) for other in others), key=lambda own: len(own.changes))


def uncorrected(study: StudyResult, c: Configuration) -> Configuration | None:
    """The same without `data.batch`."""
    others = [own for own in _siblings(study, c) if "batch" not in own.data.preprocessing]
    others = others if "batch" in c.data.preprocessing else []
    return min(others, key=lambda other: len(_changes(c, other)), default=None)


def least_jaccards(found: list[Choice]) -> np.ndarray:
    """Each cluster's, over the choices."""
    return np.fmin.reduce([choice.jaccards for choice in found])


def effects(c: Configuration, found: list[Choice]) -> dict[str, float]:
    """For each key, the mean ARI of the clusterings that differ in it alone. Lowest first."""
    by_key = defaultdict(list)
    for a, b in combinations([c, *(choice.configuration for choice in found)], 2):
        if len(changes := _changes(a, b)) == 1:
            by_key[changes[0].partition("=")[0]].append(agreement(a, b))
    means = {key: float(np.mean(scores)) for key, scores in by_key.items()}
    return dict(sorted(means.items(), key=lambda item: item[1]))


def agreement(a: Configuration, b: Configuration) -> float:
    both = np.stack([a.partition, b.partition])
    return float(metrics.agreement_of_pairs(both, np.array([[0, 1]])).ari[0])


@with_columns("data configuration choice cluster size jaccard survives joins ari parts clusters")
def choices(study: StudyResult) -> pd.DataFrame:
    """A row per other preprocessing and cluster, of the configurations that are described."""
    frames = []
    for c in study.focus:
        sizes, names = np.bincount(c.partition[c.partition >= 0]), c.cluster_names
        for choice in choices_for(study, c):
            joins = np.full(len(sizes), "", object)
            for together in choice.joined:
                joins[together] = [
                    " ".join(names[[b for b in together if b != a]]) for a in together
                ]
            columns: dict[str, object] = {"data": study.title, "configuration": c.title}
            columns["choice"] = choice.title
            columns |= {"cluster": names[: len(sizes)], "size": sizes, "jaccard": choice.jaccards}
            columns |= {"survives": choice.jaccards >= STABLE, "joins": joins, "ari": choice.ari}
            columns["parts"] = choice.parts
            columns["clusters"] = metrics.count_clusters(choice.configuration.partition)
            frames.append(pd.DataFrame(columns)[sizes > 0])
    return joined(frames)


def _siblings(study: StudyResult, c: Configuration) -> Iterator[Configuration]:
    """One for each other preprocessing."""
    seen = [c.data.preprocessing]
    for other in (*study.configurations, *study.alternatives):
        is_alike = other.identity.configuration == c.identity.configuration
        if is_alike and other.qualifier == c.qualifier and other.data.preprocessing not in seen:
            seen.append(other.data.preprocessing)
            yield other


def _changes(c: Configuration, other: Configuration) -> list[str]:
    steps = [dict(own.data.preprocessing) for own in (c, other)]
    if not all(own.get("top_features") for own in steps):
        for own in steps:  # which follows from choosing features at all
            own.pop("top_by", None)
    return [f"data.{setting}" for setting in differing(steps[1], steps)]


def _choice(c: Configuration, other: Configuration) -> Choice:
    sizes = np.bincount(c.partition[c.partition >= 0])
    jaccards = metrics.recurrence(c.partition, other.partition[None]).jaccard[0, : len(sizes)]
    if c.has_clusters and not other.has_clusters:  # a large cluster is like the whole
        jaccards = 0 * jaccards
    hosts, parts = defaultdict(list), np.zeros(len(sizes), int)
    their_sizes = np.bincount(other.partition[other.partition >= 0])
    for cluster, host, shared in metrics.overlaps(c.partition, other.partition).tolist():
        if shared >= MOSTLY * sizes[cluster]:
            hosts[host].append(cluster)
        parts[cluster] += shared >= MOSTLY * their_sizes[host]
    together = sorted(clusters for clusters in hosts.values() if len(clusters) > 1)
    return Choice(other, _changes(c, other), agreement(c, other), jaccards, together, parts)
