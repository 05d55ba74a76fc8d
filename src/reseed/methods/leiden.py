"""Leiden communities."""

import warnings
from collections.abc import Callable

import numpy as np
from scipy.sparse import triu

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
    """leidenalg's RBConfiguration communities of the unweighted nearest-neighbour graph.

    Parameters
    ----------
    n_clusters
        The number of communities to which the resolution is tuned, once for all seeds.
    n_neighbors
        Two samples are linked if either is among this many nearest to the other.
    resolution
        Skips the tuning. A higher one gives more communities.

    Attributes
    ----------
    labels_ : (n_samples,)
    resolution_ : the one that was used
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
        require_count("neighbors", self.n_neighbors, 1000)
        require_samples(f"neighbors={self.n_neighbors}", n_samples, least=self.n_neighbors + 1)
        if self.resolution is None:
            require_clusters(self.n_clusters, n_samples)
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
            message = (
                f"No resolution gives about k={self.n_clusters} communities. Change neighbors."
            )
            warnings.warn(message, stacklevel=3)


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
