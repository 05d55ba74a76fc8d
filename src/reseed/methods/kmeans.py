"""K-means."""

from reseed.geometry import Geometry
from reseed.geometry.voronoi import voronoi_sums
from reseed.methods.base import PrototypeClusterer, Seed
from reseed.methods.kernels.lloyd import kmeans
from reseed.methods.settings import require_clusters, require_count, require_positive

__all__ = ["KMeans"]


class KMeans(PrototypeClusterer):
    """Lloyd's K-means from k-means++ starts: scikit-learn's partition of float64 data, by seed.

    Parameters
    ----------
    n_clusters
        k.
    n_init
        How many starts to try. The one with the least inertia is kept.
    max_iter
        The most iterations per start.
    tol
        Stop once the centres' summed squared shift is below this share of the mean variance.

    Attributes
    ----------
    labels_ : (n_samples,)
    cluster_centers_ : (n_clusters, n_features)
    inertia_ : the summed squared distance of the samples to their centres
    n_iter_ : the iterations of the start that was kept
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
        require_clusters(self.n_clusters, n_samples)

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
