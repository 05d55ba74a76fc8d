"""K-means."""

from reseed.geometry import Geometry
from reseed.geometry.voronoi import voronoi_sums
from reseed.methods.base import PrototypeClusterer, Seed
from reseed.methods.kernels.lloyd import kmeans
from reseed.methods.settings import require_clusters, require_count, require_positive

__all__ = ["KMeans"]


class KMeans(PrototypeClusterer):
    """K-means, by Lloyd's algorithm from k-means++ starts.

    For the same seed it gives the partition that scikit-learn's `KMeans` gives on float64 data.

    Parameters
    ----------
    n_clusters : int, default=8
        The number of clusters.
    n_init : int, default=1
        How many starts to try. The one that ends with the least inertia is kept.
    max_iter : int, default=300
        The most iterations that one start may take.
    tol : float, default=0.0001
        A start ends once the summed squared shift of its centres is at most this share of the
        features' mean variance.
    random_state : int, RandomState or None, default=None
        The seed. The same integer gives the same result every time, and None gives a new one.

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
        The cluster of each sample.
    cluster_centers_ : ndarray of shape (n_clusters, n_features)
        The centre of each cluster.
    inertia_ : float
        The summed squared distance from the samples to their centres.
    n_iter_ : int
        The number of iterations of the start that was kept.
    n_features_in_ : int
        The number of features that `fit` saw.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if `X` had columns that are all named by strings.

    References
    ----------
    Arthur and Vassilvitskii (2007), "k-means++: The advantages of careful seeding".

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn.datasets import make_blobs
    >>> from reseed import KMeans
    >>> X, _ = make_blobs(300, centers=[[0, 0], [20, 0], [0, 20]], random_state=0)
    >>> model = KMeans(3, random_state=0).fit(X)
    >>> np.bincount(model.labels_)
    array([100, 100, 100])
    """

    version = 1

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        n_init: int = 1,
        max_iter: int = 300,
        tol: float = 1e-4,
        random_state: Seed = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.n_init = n_init
        self.max_iter = max_iter
        self.tol = tol
        self.random_state = random_state

    def _check_settings(self, n_samples: int, n_features: int) -> None:
        require_count("n_init", self.n_init, 10_000)
        require_count("max_iter", self.max_iter, 1_000_000)
        require_positive("tol", self.tol, or_zero=True)
        require_clusters("n_clusters", self.n_clusters, n_samples)

    @property
    def n_prototypes(self) -> int:
        return self.n_clusters

    def measurements(self) -> dict[str, float]:
        return {"inertia": self.inertia_, "iterations": self.n_iter_}

    def _fit(self, geometry: Geometry) -> None:
        cells = voronoi_sums(geometry, self.n_clusters)
        tol = self.tol * geometry.squared_norms.mean() / geometry.n_features
        found = kmeans(cells, self._rng(), self.n_init, self.max_iter, tol)
        self.labels_, self.inertia_, self.n_iter_, vectors = found
        self._compute_centers = lambda: geometry.centred.mean + vectors(geometry.centred)

    def _flops_per_cell(self, n_samples: int) -> float:
        # k-means++ reads X once per centre, and a pass through memory costs about 120 flops.
        return self.n_init * (120 * self.n_clusters + 1000)
