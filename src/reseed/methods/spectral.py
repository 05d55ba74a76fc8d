"""Spectral clustering."""

import warnings

import numpy as np
from scipy.sparse import csr_array, eye_array
from scipy.sparse.csgraph import connected_components
from sklearn.cluster import k_means
from sklearn.manifold import spectral_embedding

from reseed.geometry import Geometry
from reseed.methods.base import Clusterer, Seed
from reseed.methods.settings import require_clusters, require_count, require_samples

__all__ = ["Spectral"]

MAX_SAMPLES = 100_000


class Spectral(Clusterer):
    """scikit-learn's `SpectralClustering` on the nearest-neighbour graph, with K-means labels.

    Parameters
    ----------
    n_clusters
        k.
    n_neighbors
        Counts the sample itself, as in scikit-learn.

    Attributes
    ----------
    labels_ : (n_samples,)
    n_graph_components_ : above k, the seed decides which components share a cluster
    """

    def __init__(
        self, n_clusters: int = 8, *, n_neighbors: int = 15, random_state: Seed = None
    ) -> None:
        self.n_clusters = n_clusters
        self.n_neighbors = n_neighbors
        self.random_state = random_state

    def _check_settings(self, n_samples: int, n_features: int) -> None:
        require_count("neighbors", self.n_neighbors, 1000, least=2)
        require_samples(f"neighbors={self.n_neighbors}", n_samples, least=self.n_neighbors)
        require_clusters(self.n_clusters, n_samples)
        require_samples(f"k={self.n_clusters}", n_samples, least=self.n_clusters + 1)
        require_samples("Spectral clustering", n_samples, most=MAX_SAMPLES)

    @property
    def n_prototypes(self) -> int:
        return self.n_clusters

    def measurements(self) -> dict[str, float]:
        return {"graph_components": self.n_graph_components_}

    def _fit(self, geometry: Geometry) -> None:
        graph = geometry.neighbour_graph(self.n_neighbors - 1) + eye_array(geometry.n_samples)
        affinity = csr_array((graph + graph.T) / 2)
        self.n_graph_components_ = connected_components(affinity, directed=False)[0]
        rng = self._rng()
        if self.n_graph_components_ > self.n_clusters:
            warnings.warn(
                f"The neighbour graph has {self.n_graph_components_} components, more than "
                f"k={self.n_clusters}, so chance decides which share a cluster. "
                "Raise neighbors or k.",
                stacklevel=3,
            )
            embedding = self._embed(affinity, rng)
        else:
            # The seed only starts the eigensolver, which then finds the same subspace.
            name = f"spectral embedding {self.n_neighbors} {self.n_clusters}"
            embedding = geometry.remember(name, lambda: self._embed(affinity, 0))
            rng.uniform(size=geometry.n_samples)
        self.labels_ = k_means(embedding, self.n_clusters, n_init=10, random_state=rng)[1]

    def _embed(self, affinity: csr_array, seed: Seed) -> np.ndarray:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Graph is not fully connected")
            return spectral_embedding(
                affinity, n_components=self.n_clusters, random_state=seed, drop_first=False
            )
