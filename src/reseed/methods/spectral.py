"""Spectral clustering."""

import warnings

import numpy as np
from scipy.sparse import csc_array, csr_array, eye_array
from scipy.sparse.csgraph import connected_components, laplacian
from scipy.sparse.linalg import ArpackNoConvergence, LinearOperator, eigsh, splu
from sklearn.cluster import k_means

from reseed.errors import ReseedError, named
from reseed.geometry import Geometry
from reseed.methods.base import Clusterer, Seed
from reseed.methods.settings import require_clusters, require_count, require_samples

__all__ = ["Spectral"]

MAX_SAMPLES = 100_000
MAX_RESTARTS = 300  # of ARPACK, whose own limit is ten for each sample
SHIFT = 1e-5  # makes the Laplacian invertible


class Spectral(Clusterer):
    """Spectral clustering: K-means on the eigenvectors of the nearest-neighbour graph.

    For the same seed it gives the partition of scikit-learn's `SpectralClustering` with that graph,
    unless the graph has more separate components than there are clusters.

    Parameters
    ----------
    n_clusters : int, default=8
        The number of clusters.
    n_neighbors : int, default=15
        How many nearest samples each sample is linked to, counting itself as scikit-learn does.
        Fewer follow finer shapes, but can break the graph apart.
    random_state : int, RandomState or None, default=None
        The seed. The same integer gives the same result every time, and None gives a new one.

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
        The cluster of each sample.
    n_graph_components_ : int
        The number of separate components of the graph. If there are more than `n_clusters`, the
        seed decides which of them share a cluster, and the fit gives a warning.
    n_features_in_ : int
        The number of features that `fit` saw.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if `X` had columns that are all named by strings.

    References
    ----------
    von Luxburg (2007), "A tutorial on spectral clustering".

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn.datasets import make_blobs
    >>> from reseed import Spectral
    >>> X, _ = make_blobs(300, centers=[[0, 0], [20, 0], [0, 20]], random_state=0)
    >>> model = Spectral(3, random_state=0).fit(X)
    >>> np.bincount(model.labels_)
    array([100, 100, 100])
    """

    version = 1

    def __init__(
        self, n_clusters: int = 8, *, n_neighbors: int = 15, random_state: Seed = None
    ) -> None:
        self.n_clusters = n_clusters
        self.n_neighbors = n_neighbors
        self.random_state = random_state

    def _check_settings(self, n_samples: int, n_features: int) -> None:
        require_count("n_neighbors", self.n_neighbors, 1000, least=2)
        setting = f"{named('n_neighbors')}={self.n_neighbors}"
        require_samples(setting, n_samples, least=self.n_neighbors)
        require_clusters("n_clusters", self.n_clusters, n_samples)
        setting = f"{named('n_clusters')}={self.n_clusters}"
        require_samples(setting, n_samples, least=self.n_clusters + 1)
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
                f"{named('n_clusters')}={self.n_clusters}, so chance decides which share a "
                f"cluster. Raise {named('n_neighbors')} or {named('n_clusters')}.",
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
            f"samples are equal. Raise {named('n_neighbors')}, or change {named('n_clusters')}."
        ) from None
