"""Which clusters and samples of a configuration come back in its other runs."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reseed import metrics

STABLE, DISSOLVED = 0.75, 0.5  # the usual reading of a cluster's mean Jaccard index
PAIRED_SAMPLES = 600


@dataclass(frozen=True)
class Trust:
    against: str  # what the other runs are, for reading
    partition: np.ndarray  # the typical run's, with the consensus for samples that it left out
    consensus: np.ndarray
    consistency: np.ndarray  # (n_samples,)
    jaccards: np.ndarray  # (n_others, n_clusters)
    paired: np.ndarray  # the samples whose pairs are counted, in the order of their clusters
    votes: np.ndarray  # (n_runs, n_paired), their clusters in each run

    @classmethod
    def of(cls, typical: np.ndarray, others: np.ndarray, against: str) -> "Trust":
        jaccards, consistency, consensus = metrics.recurrence(typical, others)
        partition = np.where(typical == metrics.LEFT_OUT, consensus, typical)
        paired = np.random.default_rng(0).permutation(len(typical))[:PAIRED_SAMPLES]
        paired = paired[np.lexsort((-consistency[paired], consensus[paired]))]
        votes = np.vstack([typical[paired], others[:, paired]])
        return cls(against, partition, consensus, consistency, jaccards, paired, votes)

    @cached_property
    def sizes(self) -> np.ndarray:
        return self._per_cluster(None).astype(int)

    @cached_property
    def jaccard(self) -> np.ndarray:
        """(n_clusters,), over the runs that saw some of the cluster."""
        return np.nansum(self.jaccards, axis=0) / self._runs_that_saw

    @property
    def recovered(self) -> np.ndarray:
        """(n_clusters,), the share of those runs that have nearly the same cluster."""
        return (self.jaccards >= STABLE).sum(axis=0) / self._runs_that_saw

    @property
    def mean_consistency(self) -> np.ndarray:
        """(n_clusters,)"""
        counted = self._per_cluster(np.isfinite(self.consistency))
        total = self._per_cluster(np.nan_to_num(self.consistency))
        return total / np.where(counted, counted, np.nan)

    @cached_property
    def pac(self) -> float:
        return metrics.ambiguous_share(metrics.co_association(self.votes))

    @property
    def _runs_that_saw(self) -> np.ndarray:
        runs = np.isfinite(self.jaccards).sum(axis=0)
        return np.where(runs, runs, np.nan)

    def _per_cluster(self, values: np.ndarray | None) -> np.ndarray:
        inside = self.partition >= 0
        weights = None if values is None else values[inside]
        return np.bincount(self.partition[inside], weights, self.jaccards.shape[1])
