"""Consensus clustering."""

import numpy as np
from numba import njit
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.base import clone

from reseed.errors import DoesNotFit
from reseed.geometry import Geometry
from reseed.methods.base import Clusterer, Seed
from reseed.methods.kmeans import KMeans
from reseed.methods.settings import MAX_SEED, require_clusters, require_count, require_samples

__all__ = ["Consensus"]

PAPERS_FIRST_SEED = 1000
MAX_SAMPLES = 25_000


class Consensus(Clusterer):
    """Average linkage on how often many fits put two samples together.

    Parameters
    ----------
    n_clusters
        k.
    n_runs
        How many fits vote. Seed 1000 uses the seeds from 1000 on, and each later seed the next
        block: if two seeds shared most of their fits, they would look falsely stable.
    base
        The estimator that is fitted, by default K-means with the same k.
    """

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        n_runs: int = 25,
        base: Clusterer | None = None,
        random_state: Seed = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.n_runs = n_runs
        self.base = base
        self.random_state = random_state

    def _check_settings(self, n_samples: int, n_features: int) -> None:
        require_count("n_runs", self.n_runs, 1000)
        require_samples("A consensus", n_samples, least=2)
        require_clusters(self.n_clusters, n_samples)
        self._voter(0).check(n_samples, n_features)
        if n_samples > MAX_SAMPLES:
            raise DoesNotFit(
                f"A consensus of {n_samples:,} samples needs {8e-9 * n_samples**2:,.0f} GB, and "
                f"the limit is {MAX_SAMPLES:,} samples. Use fewer, or K-means with a higher n_init."
            )

    @property
    def n_prototypes(self) -> int:
        return self.n_clusters

    def _fit(self, geometry: Geometry) -> None:
        first = PAPERS_FIRST_SEED + (self._integer_seed() - PAPERS_FIRST_SEED) * self.n_runs
        seeds = [(first + run) % (MAX_SEED + 1) for run in range(self.n_runs)]
        votes = np.column_stack([self._voter(seed).fit_predict(geometry) for seed in seeds])
        merges = linkage(_disagreement(votes.astype(np.int32)), "average")
        # Heights tie, so the cut counts merges. It never parts samples that no fit has parted.
        n_clusters = min(self.n_clusters, int(np.count_nonzero(merges[:, 2])) + 1)
        merges[:, 2] = np.arange(len(merges))
        self.labels_ = fcluster(merges, len(votes) - n_clusters - 0.5, "distance") - 1

    def _voter(self, seed: int) -> Clusterer:
        base = KMeans(self.n_clusters) if self.base is None else clone(self.base)
        return base.set_params(random_state=seed)

    def _flops_per_cell(self, n_samples: int) -> float:
        return self.n_runs * self._voter(0)._flops_per_cell(n_samples)


@njit(cache=True)
def _disagreement(votes: np.ndarray) -> np.ndarray:
    """For each pair of samples, in SciPy's condensed order, the share of fits that part them."""
    n_samples, n_runs = votes.shape
    shares = np.empty(n_samples * (n_samples - 1) // 2)
    pair = 0
    for i in range(n_samples):
        for j in range(i + 1, n_samples):
            together = 0
            for run in range(n_runs):
                together += (votes[i, run] == votes[j, run]) & (votes[i, run] >= 0)
            shares[pair] = 1 - together / n_runs
            pair += 1
    return shares
