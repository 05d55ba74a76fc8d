"""The annealed batch map."""

from functools import cache

import numpy as np

from reseed.geometry import Geometry
from reseed.geometry.codebooks import RowCodebook
from reseed.lattice import READABLE_ERROR, Grid
from reseed.methods.base import Seed
from reseed.methods.kernels.arranging import arrange
from reseed.methods.kernels.batch import BatchMap
from reseed.methods.kmeans import KMeans
from reseed.methods.maps import FixedMap
from reseed.methods.settings import require_count, require_positive

__all__ = ["BatchSOM"]

ORDERED_SIGMA = 1.0  # where the annealing ends
NARROWEST_SIGMA = 0.6  # of the rounds
TALL = 25_000  # with more samples, K-means takes only some
START_SAMPLES, START_PER_NODE, START_ITERATIONS = 4_000, 10, 10
USUAL_FINAL_SIGMA, NARROWER, WIDER = 0.85, (0.7, 0.6, 0.5, 0.4), (1.0, 1.2)
MOVES_PER_ERROR = 4  # samples that may leave their cluster, to spare one topographic error


class BatchSOM(FixedMap):
    """A batch map that is about as stable as K-means, keeps rare groups, and stays in order.

    K-means finds a cluster for each node, and annealing lays these clusters out on the lattice.
    Rounds of training on the samples then fit the clusters and the layout to each other. A last
    smoothing of the nodes' Voronoi sums sets the prototypes.

    Parameters
    ----------
    grid : int, str or (int, int), default=20
        The size of the map. `20` means 20 x 20 nodes, and `"12x8"` or `(12, 8)` means 12 rows of 8.
    lattice : {"rectangular", "hexagonal"}, default="rectangular"
        How the nodes are laid out. A node touches eight others in the first, and six in the second.
    toroidal : bool, default=False
        Whether opposite borders of the map touch.
    epochs : int, default=15
        The number of epochs of annealing, during which the width falls from `sigma` to 1.
    sigma : float or None, default=None
        The first width of the Gaussian neighbourhood kernel, in nodes. None means a third of the
        longer side, or a sixth on a torus.
    rounds : int, default=4
        The number of rounds on the samples. Each is one epoch of the batch map, narrower than the
        last, and two iterations of K-means.
    final_sigma : float or None, default=None
        The width of the last smoothing. A smaller width follows the data more closely, and a larger
        one lowers the topographic error. With None, each fit weighs the two.
    max_samples : int, default=100000
        If there are more samples, a random choice of this many trains the map. All samples are then
        placed on it.
    random_state : int, RandomState or None, default=None
        The seed. The same integer gives the same result every time, and None gives a new one.

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
        Each sample's best matching unit. The node in row i and column j is `i * columns + j`.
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
    final_sigma_ : float
        The width that the last smoothing had.
    n_features_in_ : int
        The number of features that `fit` saw.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if `X` had columns that are all named by strings.

    References
    ----------
    Kohonen (2013), "Essentials of the self-organizing map", describes the plain batch map.

    Examples
    --------
    >>> from sklearn.datasets import make_blobs
    >>> from reseed import BatchSOM
    >>> X, _ = make_blobs(300, centers=[[0, 0], [20, 0], [0, 20]], random_state=0)
    >>> model = BatchSOM("4x3", random_state=0).fit(X)
    >>> model.u_matrix_.shape
    (4, 3)
    >>> bool((model.predict(X) == model.labels_).all())
    True
    """

    version = 1

    def __init__(
        self,
        grid: Grid = 20,
        *,
        lattice: str = "rectangular",
        toroidal: bool = False,
        epochs: int = 15,
        sigma: float | None = None,
        rounds: int = 4,
        final_sigma: float | None = None,
        max_samples: int = 100_000,
        random_state: Seed = None,
    ) -> None:
        self.grid = grid
        self.lattice = lattice
        self.toroidal = toroidal
        self.epochs = epochs
        self.sigma = sigma
        self.rounds = rounds
        self.final_sigma = final_sigma
        self.max_samples = max_samples
        self.random_state = random_state

    def _check_settings(self, n_samples: int, n_features: int) -> None:
        require_count("epochs", self.epochs, 10_000)
        require_count("rounds", self.rounds, 1000, least=0)
        require_count("max_samples", self.max_samples, 10**10, least=2)
        require_positive("sigma", self._first_sigma())
        if self.final_sigma is not None:
            require_positive("final_sigma", self.final_sigma)

    def measurements(self) -> dict[str, float]:
        return super().measurements() | {"final_sigma": self.final_sigma_}

    def schedule(self) -> list[float]:
        """The width of each epoch on the samples; 0 for one of K-means."""
        widths = np.geomspace(ORDERED_SIGMA, NARROWEST_SIGMA, self.rounds)
        return [sigma for width in widths for sigma in (width, 0, 0)]

    def _fit(self, geometry: Geometry) -> None:
        lattice, rng = self._lattice(), self._rng()
        rows = _some_rows(geometry.n_samples, self.max_samples, rng)
        part = geometry if rows is None else geometry.take(rows)
        trained = BatchMap(part, lattice, _first_clusters(part, lattice.n_nodes, rng))
        trained.place(0)
        sizes = np.bincount(trained.member, minlength=lattice.n_nodes)
        first = self._first_sigma()
        sigmas = np.geomspace(first, min(first, ORDERED_SIGMA), self.epochs)
        trained.renumber(arrange(trained.inner_products, sizes, lattice, sigmas, rng))
        for sigma in self.schedule():
            trained.epoch(sigma)
        self.final_sigma_ = self.final_sigma or _best_final_sigma(trained)
        trained.place(self.final_sigma_)
        if rows is None:
            self._adopt(geometry, lattice, trained)
        else:
            weights = trained.vectors() - geometry.centred.mean
            self._adopt(geometry, lattice, RowCodebook(geometry, weights))

    def _first_sigma(self) -> float:
        return self._lattice().reach / 3 if self.sigma is None else self.sigma

    def _flops_per_cell(self, n_samples: int) -> float:
        return self.n_prototypes * (120 + 2 * len(self.schedule()))


def _best_final_sigma(trained: BatchMap) -> float:
    """A wider kernel orders the map, and moves more samples out of the clusters that it found."""

    @cache
    def trial(sigma: float) -> tuple[bool, float]:
        trained.place(sigma)
        matches, _ = trained.search_bmus()
        error = 1 - trained.lattice.touch(matches.best, matches.second).mean()
        moved = np.mean(matches.best != trained.member)
        return error > READABLE_ERROR, error + moved / MOVES_PER_ERROR

    best = USUAL_FINAL_SIGMA
    if trial(best)[0]:
        return next((sigma for sigma in WIDER if not trial(sigma)[0]), best)
    for sigma in NARROWER:
        if trial(sigma) >= trial(best):
            break
        best = sigma
    return best


def _some_rows(n_samples: int, most: int, rng: np.random.RandomState) -> np.ndarray | None:
    return np.sort(rng.permutation(n_samples)[:most]) if n_samples > most else None


def _first_clusters(geometry: Geometry, n_nodes: int, rng: np.random.RandomState) -> np.ndarray:
    """By K-means, of a sample if the data is tall. The other rows get -1."""
    member = np.full(geometry.n_samples, -1, np.int32)
    most = max(START_SAMPLES, START_PER_NODE * n_nodes) if len(member) > TALL else TALL
    if (rows := _some_rows(len(member), most, rng)) is not None:
        geometry = geometry.take(rows, many_passes=True)
    start = KMeans(min(n_nodes, geometry.n_samples), max_iter=START_ITERATIONS, random_state=rng)
    member[slice(None) if rows is None else rows] = start.fit_predict(geometry)
    return member
