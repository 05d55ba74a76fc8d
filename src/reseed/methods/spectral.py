"""Spectral clustering."""

import warnings

import numpy as np
from scipy.sparse import csc_array, csr_array, eye_array
from scipy.sparse.csgraph import connected_components, laplacian
from scipy.sparse.linalg import ArpackNoConvergence, LinearOperator, eigsh, splu
from sklearn.cluster import k_means

from reseed.errors import ReseedError
from reseed.geometry import Geometry
from reseed.methods.base import Clusterer, Seed
from reseed.methods.settings import require_clusters, require_count, require_samples

__all__ = ["Spectral"]

MAX_SAMPLES = 100_000
MAX_RESTARTS = 300  # of ARPACK, whose own limit is ten for each sample
SHIFT = 1e-5  # makes the Laplacian invertible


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

    version = 1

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
        self.n_graph_components_, components = connected_components(affinity, directed=False)
        rng = self._rng()
        if self.n_graph_components_ > self.n_clusters:
            warnings.warn(
                f"The neighbour graph has {self.n_graph_components_} components, more than "
                f"k={self.n_clusters}, so chance decides which share a cluster. "
                "Raise neighbors or k.",
                stacklevel=3,
            )
            embedding = self._embed(affinity, components, rng)
        else:
            # The seed only starts the eigensolver, which then finds the same subspace.
            name = f"spectral embedding {self.n_neighbors} {self.n_clusters}"
            fixed = np.random.RandomState(0)
            embedding = geometry.remember(name, lambda: self._embed(affinity, components, fixed))
            rng.uniform(size=geometry.n_samples)
        labels = k_means(embedding, self.n_clusters, n_init=10, random_state=rng)[1]
        self.labels_ = labels[geometry.first_copies]

    def _embed(
        self, affinity: csr_array, components: np.ndarray, rng: np.random.RandomState
    ) -> np.ndarray:
        """(n_samples, k): the normalised Laplacian's lowest eigenvectors, over the root degrees.

        Each component gives one of eigenvalue 0. These are written down, because a solver tells
        equal eigenvalues apart only by its rounding errors, which can take hours.
        """
        matrix, root_degrees = laplacian(affinity, normed=True, return_diag=True)
        entries = root_degrees / np.sqrt(np.bincount(components, root_degrees**2))[components]
        null_space = csr_array((entries, (np.arange(len(entries)), components)))
        lacking = self.n_clusters - null_space.shape[1]
        if lacking > 0:
            others = _lowest_eigenvectors(matrix, null_space, lacking, rng)
            vectors = np.column_stack([null_space.toarray(), others])
        else:  # any k directions of the null space are as good as any others
            directions = rng.normal(size=(null_space.shape[1], self.n_clusters))
            vectors = null_space @ np.linalg.qr(directions)[0]
        return vectors / root_degrees[:, None]


def _lowest_eigenvectors(
    matrix: csr_array, null_space: csr_array, count: int, rng: np.random.RandomState
) -> np.ndarray:
    """Of a Laplacian, outside its null space, by ARPACK on the shifted inverse."""
    size = matrix.shape[0]
    shifted = csc_array(matrix + SHIFT * eye_array(size))
    # It is positive definite, so it needs no pivoting, which would fill in the factors.
    factors = splu(shifted, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})

    def deflated(vector: np.ndarray) -> np.ndarray:
        return vector - null_space @ (null_space.T @ vector)

    inverse = LinearOperator(matrix.shape, lambda v: deflated(factors.solve(deflated(v))))
    start = rng.uniform(-1, 1, size)
    try:
        return eigsh(inverse, count, v0=start, tol=1e-12, maxiter=MAX_RESTARTS)[1]
    except ArpackNoConvergence:
        raise ReseedError(
            "The eigenvectors of the neighbour graph did not settle, as can happen when many "
            "samples are equal. Raise neighbors, or choose another k."
        ) from None
