"""Leiden communities."""

import warnings
from collections.abc import Callable

import numpy as np
from scipy.sparse import triu

from reseed.errors import named
from reseed.geometry import Geometry
from reseed.methods.base import Clusterer, Seed
from reseed.methods.settings import (
    require_clusters,
    require_count,
    require_positive,
    require_samples,
)

__all__ = ["Leiden"]

PAPERS_RESOLUTIONS = (0.3, 0.5, 0.7, 1.0, 1.5, 2.0)
REFINEMENTS = 10


class Leiden(Clusterer):
    """Leiden communities of the unweighted nearest-neighbour graph.

    They are found by leidenalg, with its `RBConfigurationVertexPartition`.

    Parameters
    ----------
    n_clusters : int, default=8
        The number of communities to which the resolution is tuned, once for all seeds. A fit may
        find somewhat more or fewer.
    n_neighbors : int, default=15
        Two samples are linked if either is among this many nearest to the other. Fewer let smaller
        groups stand apart.
    resolution : float or None, default=None
        A higher resolution gives more communities. If one is given, there is no tuning and
        `n_clusters` is ignored.
    random_state : int, RandomState or None, default=None
        The seed. The same integer gives the same result every time, and None gives a new one.

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
        The community of each sample.
    resolution_ : float
        The resolution that was used.
    n_features_in_ : int
        The number of features that `fit` saw.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if `X` had columns that are all named by strings.

    References
    ----------
    Traag, Waltman and van Eck (2019), "From Louvain to Leiden: guaranteeing well-connected
    communities".

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn.datasets import make_blobs
    >>> from reseed import Leiden
    >>> X, _ = make_blobs(300, centers=[[0, 0], [20, 0], [0, 20]], random_state=0)
    >>> model = Leiden(3, random_state=0).fit(X)
    >>> np.bincount(model.labels_)
    array([100, 100, 100])
    """

    version = 1

    def __init__(
        self,
        n_clusters: int = 8,
        *,
        n_neighbors: int = 15,
        resolution: float | None = None,
        random_state: Seed = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.n_neighbors = n_neighbors
        self.resolution = resolution
        self.random_state = random_state

    def _check_settings(self, n_samples: int, n_features: int) -> None:
        require_count("n_neighbors", self.n_neighbors, 1000)
        setting = f"{named('n_neighbors')}={self.n_neighbors}"
        require_samples(setting, n_samples, least=self.n_neighbors + 1)
        if self.resolution is None:
            require_clusters("n_clusters", self.n_clusters, n_samples)
        else:
            require_positive("resolution", self.resolution)

    def measurements(self) -> dict[str, float]:
        return {"resolution": self.resolution_}

    def _fit(self, geometry: Geometry) -> None:
        import igraph
        import leidenalg

        neighbours = geometry.neighbour_graph(self.n_neighbors)
        edges = np.column_stack(
            triu(neighbours + neighbours.T, format="csr").sorted_indices().nonzero()
        )
        graph = igraph.Graph(geometry.n_samples, edges)

        def communities(resolution: float, seed: int) -> np.ndarray:
            found = leidenalg.find_partition(
                graph,
                leidenalg.RBConfigurationVertexPartition,
                resolution_parameter=resolution,
                seed=seed,
            )
            return np.array(found.membership, np.int32)

        def tune() -> np.ndarray:
            return np.array([_tuned(lambda r: communities(r, 0).max() + 1, self.n_clusters)])

        name = f"leiden resolution {self.n_neighbors} {self.n_clusters}"
        self.resolution_ = float(self.resolution or geometry.remember(name, tune)[0])
        self.labels_ = communities(self.resolution_, self._integer_seed())[geometry.first_copies]
        if not self.resolution and not 0.5 <= (self.labels_.max() + 1) / self.n_clusters <= 2:
            warnings.warn(
                f"No resolution gives about {named('n_clusters')}={self.n_clusters} communities. "
                f"Change {named('n_neighbors')}.",
                stacklevel=3,
            )


def _tuned(count: Callable[[float], int], target: int) -> float:
    """The best of the paper's resolutions, refined while it misses the target."""
    counts = {resolution: count(resolution) for resolution in PAPERS_RESOLUTIONS}
    for _ in range(REFINEMENTS):
        if target in counts.values():
            break
        too_few = max((r for r in counts if counts[r] < target), default=min(counts) / 16)
        too_many = min((r for r in counts if counts[r] > target), default=max(counts) * 16)
        between = (too_few * too_many) ** 0.5
        counts[between] = count(between)
    return min(counts, key=lambda resolution: abs(counts[resolution] - target))
