"""Consensus clustering."""

import numpy as np
from sklearn.base import BaseEstimator, clone

from reseed.errors import DoesNotFit, ReseedError, named
from reseed.geometry import Geometry
from reseed.memory import require_memory
from reseed.methods.base import Clusterer, Seed
from reseed.methods.foreign import as_clusterer
from reseed.methods.kernels.voting import cut_at_count, dissolve_unsupported, merge_by_majority
from reseed.methods.kmeans import KMeans
from reseed.methods.settings import MAX_SEED, require_clusters, require_count, require_samples

__all__ = ["Consensus"]

PAPERS_FIRST_SEED = 1000
MAX_SAMPLES = 25_000


class Consensus(Clusterer):
    """The consensus of many fits, by average linkage on how often they put two samples together.

    Parameters
    ----------
    n_clusters : int or None, default=8
        The number of clusters. With None, groups are merged for as long as most fits agree, so that
        their number is found. That needs a `base`.
    n_runs : int, default=25
        How many fits vote. More of them give a steadier result, and take longer.
    base : estimator or None, default=None
        The clusterer that is fitted, which must take a `random_state`. None means `KMeans` with the
        same `n_clusters`.
    random_state : int, RandomState or None, default=None
        The seed. Seed 1000 gives its fits the seeds from 1000 on, and each later seed takes the
        next `n_runs`. Two seeds that shared most of their fits would look falsely stable.

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
        The cluster of each sample.
    n_features_in_ : int
        The number of features that `fit` saw.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if `X` had columns that are all named by strings.

    References
    ----------
    Fred and Jain (2005), "Combining multiple clusterings using evidence accumulation".

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn.datasets import make_blobs
    >>> from reseed import Consensus
    >>> X, _ = make_blobs(300, centers=[[0, 0], [20, 0], [0, 20]], random_state=0)
    >>> model = Consensus(3, n_runs=10, random_state=0).fit(X)
    >>> np.bincount(model.labels_)
    array([100, 100, 100])
    """

    version = 1

    def __init__(
        self,
        n_clusters: int | None = 8,
        *,
        n_runs: int = 25,
        base: BaseEstimator | None = None,
        random_state: Seed = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.n_runs = n_runs
        self.base = base
        self.random_state = random_state

    def _check_settings(self, n_samples: int, n_features: int) -> None:
        require_count("n_runs", self.n_runs, 1000)
        require_samples("A consensus", n_samples, least=2)
        self._voter(0).check(n_samples, n_features)
        if self.n_clusters is not None:
            require_clusters("n_clusters", self.n_clusters, n_samples)
            remedy = f"Use fewer, or unset {named('n_clusters')} with a base that needs none."
            _require_few(n_samples, "samples", remedy)

    @property
    def n_prototypes(self) -> int | None:
        return self.n_clusters

    def _fit(self, geometry: Geometry) -> None:
        first = PAPERS_FIRST_SEED + (self._integer_seed() - PAPERS_FIRST_SEED) * self.n_runs
        seeds = [(first + run) % (MAX_SEED + 1) for run in range(self.n_runs)]
        votes = np.column_stack([self._voter(seed).fit_predict(geometry) for seed in seeds])
        votes = votes.astype(np.int32)
        if self.n_clusters is not None:
            self.labels_ = cut_at_count(votes, self.n_clusters)[geometry.first_copies]
            return
        ballots, cast, sizes = np.unique(votes, axis=0, return_inverse=True, return_counts=True)
        _require_few(len(ballots), "differently clustered samples", "Use a coarser base.")
        self.labels_ = dissolve_unsupported(votes, merge_by_majority(ballots, sizes)[cast])

    def _voter(self, seed: int) -> Clusterer:
        if self.base is None and self.n_clusters is None:
            raise ReseedError(
                f"A consensus of K-means needs {named('n_clusters')}. Give one, or another base."
            )
        if not (self.base is None or hasattr(self.base, "get_params")):
            raise ReseedError(f"base={self.base!r} must be an estimator, such as GeSOMTree().")
        base = KMeans(self.n_clusters or 1) if self.base is None else clone(self.base)
        if "random_state" not in base.get_params():
            raise ReseedError(f"{type(base).__name__} takes no seed, so it has no consensus.")
        return as_clusterer(base.set_params(random_state=seed))

    def _flops_per_cell(self, n_samples: int) -> float:
        return self.n_runs * self._voter(0)._flops_per_cell(n_samples)


def _require_few(count: int, what: str, remedy: str) -> None:
    if count > MAX_SAMPLES:
        raise DoesNotFit(
            f"A consensus of {count:,} {what} needs {8e-9 * count**2:,.0f} GB, and the limit is "
            f"{MAX_SAMPLES:,}.",
            remedy,
        )
    require_memory(f"A consensus of {count:,} {what}", 8 * count**2, remedy)
