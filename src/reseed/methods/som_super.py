"""A map whose nodes are merged into a few clusters."""

from reseed.geometry import Geometry
from reseed.geometry.voronoi import GramSums
from reseed.lattice import Grid
from reseed.methods.base import Seed
from reseed.methods.kernels.lloyd import kmeans
from reseed.methods.kmeans import KMeans
from reseed.methods.placement import Placement
from reseed.methods.settings import require_clusters
from reseed.methods.som import SOM
from reseed.outputs import Output

__all__ = ["SuperSOM"]


class SuperSOM(SOM):
    """A `SOM` whose nodes are merged into a few clusters by K-means on their prototypes.

    Each sample takes the cluster of its best matching unit, so that a map can be compared with
    K-means at the same number of clusters. One seed serves both steps.

    Parameters
    ----------
    n_clusters : int, default=20
        The number of clusters, which is at most the number of nodes.
    n_init : int, default=20
        How many starts of K-means to try. The one that ends with the least inertia is kept.
    grid : int, str or (int, int), default=20
        The size of the map. `20` means 20 x 20 nodes, and `"12x8"` or `(12, 8)` means 12 rows of 8.
    lattice : {"rectangular", "hexagonal"}, default="rectangular"
        How the nodes are laid out. A node touches eight others in the first, and six in the second.
    toroidal : bool, default=False
        Whether opposite borders of the map touch.
    steps : int or None, default=None
        How many samples are shown to the map. None means 20,000, or each sample once if there are
        more.
    sigma : float or None, default=None
        The first width of the Gaussian neighbourhood kernel, in nodes. None means half the longer
        side, or a quarter on a torus. A smaller width follows the data more closely and keeps less
        order.
    learning_rate : float, default=0.5
        How far the first sample moves its best matching unit, from above 0 to 1. During training,
        the rate and the width both fall to a third.
    random_state : int, RandomState or None, default=None
        The seed. The same integer gives the same result every time, and None gives a new one.

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
        The cluster of each sample.
    node_labels_ : ndarray of shape (n_nodes,)
        The cluster of each node.
    codebook_inertia_ : float
        The summed squared distance from the prototypes to the centres of their clusters.
    cluster_centers_ : ndarray of shape (n_nodes, n_features)
        The prototype of each node.
    lattice_ : Lattice
        The rows and columns of the map, and which nodes touch.
    quantization_error_ : float
        The mean distance from a sample to its best matching unit.
    topographic_error_ : float
        The share of the samples whose two nearest nodes do not touch.
    u_matrix_ : ndarray of shape (rows, columns)
        The mean distance from each node's prototype to those of its neighbours.
    n_features_in_ : int
        The number of features that `fit` saw.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if `X` had columns that are all named by strings.

    References
    ----------
    Vesanto and Alhoniemi (2000), "Clustering of the self-organizing map".

    Examples
    --------
    >>> from sklearn.datasets import make_blobs
    >>> from reseed import SuperSOM
    >>> X, _ = make_blobs(300, centers=[[0, 0], [20, 0], [0, 20]], random_state=0)
    >>> model = SuperSOM(3, grid=5, random_state=0).fit(X)
    >>> model.node_labels_.shape, len(set(model.labels_))
    ((25,), 3)
    """

    version = 1

    def __init__(
        self,
        n_clusters: int = 20,
        *,
        n_init: int = 20,
        grid: Grid = 20,
        lattice: str = "rectangular",
        toroidal: bool = False,
        steps: int | None = None,
        sigma: float | None = None,
        learning_rate: float = 0.5,
        random_state: Seed = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.n_init = n_init
        self.grid = grid
        self.lattice = lattice
        self.toroidal = toroidal
        self.steps = steps
        self.sigma = sigma
        self.learning_rate = learning_rate
        self.random_state = random_state

    def _check_settings(self, n_samples: int, n_features: int) -> None:
        super()._check_settings(n_samples, n_features)
        require_clusters("n_clusters", self.n_clusters, super().n_prototypes, "nodes of the map")
        self._merger().check(n_samples, n_features)

    @property
    def n_prototypes(self) -> int:
        return self.n_clusters

    def measurements(self) -> dict[str, float]:
        return {"codebook_inertia": self.codebook_inertia_}

    def outputs(self) -> tuple[Output, ...]:
        return ()  # its labels are not nodes, so it yields no map

    def placement(self) -> Placement:
        return Placement(self.cluster_centers_, self.node_labels_)

    def _fit(self, geometry: Geometry) -> None:
        lattice = self._lattice()
        gram = self._adopt(geometry, lattice, self._train(geometry, lattice))
        mean_variance = (gram.diagonal().mean() - gram.mean()) / geometry.n_features
        merger = self._merger()
        cells, tol = GramSums(gram, self.n_clusters), merger.tol * mean_variance
        found = kmeans(cells, self._rng(), self.n_init, merger.max_iter, tol)
        self.node_labels_, self.codebook_inertia_ = found.labels, found.inertia
        self.labels_ = self.node_labels_[self.labels_]

    def _merger(self) -> KMeans:
        return KMeans(self.n_clusters, n_init=self.n_init)
