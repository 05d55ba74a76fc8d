"""Maps that start as 2 x 2 and grow. They never split, so a sample's label is its node."""

from collections.abc import Iterator

import numpy as np
from scipy.spatial.distance import cdist

from reseed.geometry import Geometry
from reseed.geometry.codebooks import RowCodebook
from reseed.lattice import Lattice
from reseed.methods.base import Seed
from reseed.methods.growing.competition import present
from reseed.methods.growing.history import Network
from reseed.methods.kernels.nearest import nearest_prototypes
from reseed.methods.maps import MapClusterer
from reseed.methods.networks import GrowingClusterer, random_rows, shuffled_steps
from reseed.methods.settings import require_count

__all__ = ["GSOM", "GrowingGrid"]

FINAL_STEPS, FINAL_EPOCHS = 20_000, 20
KERNEL_CUTOFF = 0.01
MOST_NODES = 4096


class GrowingMap(GrowingClusterer, MapClusterer):
    """Its state is a (rows, columns, n_features) array. Subclasses write `_stages`."""

    def _stages(self, samples: np.ndarray, rng: np.random.RandomState) -> Iterator[np.ndarray]:
        raise NotImplementedError

    def _grow(self, samples: np.ndarray, rng: np.random.RandomState) -> Iterator[Network]:
        for grid in self._stages(samples, rng):
            self.lattice_ = Lattice(*grid.shape[:2])
            linked = np.zeros((self.lattice_.n_nodes,) * 2, bool)
            a, b = self.lattice_.links(corners=False).T
            linked[a, b] = linked[b, a] = True
            yield Network(grid.reshape(len(linked), -1), linked)

    def _fit(self, geometry: Geometry) -> None:
        weights = self._run(geometry).centred_features(self.history_.last.weights)
        self._adopt(geometry, self.lattice_, RowCodebook(geometry, weights))
        # Spare nodes converge on the same sample. Rounding must choose as it will in `predict`.
        self.labels_ = nearest_prototypes(geometry.X, self.cluster_centers_)


class GSOM(GrowingMap):
    """A growing self-organizing map, which starts as 2 x 2 and doubles its sides by interpolation.

    The map thus unfolds while it is still small. It never splits, so a sample's label is its node.

    Parameters
    ----------
    grid : int, default=32
        The number of nodes along each side of the finished map. It is rounded to a power of two.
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
    history_ : History
        The record of the network's growth, which `curves` and `outputs` give as arrays.
    n_features_in_ : int
        The number of features that `fit` saw.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if `X` had columns that are all named by strings.

    References
    ----------
    Gorzałczany and Rudziński (2020), "Evolution of SOMs' Structure and Learning Algorithm: From
    Visualization of High-Dimensional Data to Clustering of Complex Data".

    Examples
    --------
    >>> from sklearn.datasets import make_blobs
    >>> from reseed import GSOM
    >>> X, _ = make_blobs(300, centers=[[0, 0], [20, 0], [0, 20]], random_state=0)
    >>> GSOM(4, random_state=0).fit(X).lattice_.shape
    (4, 4)
    """

    version = 1

    def __init__(self, grid: int = 32, *, random_state: Seed = None) -> None:
        self.grid = grid
        self.random_state = random_state

    @property
    def n_prototypes(self) -> int:
        return 4 ** round(np.log2(self.grid))

    def _check_settings(self, n_samples: int, n_features: int) -> None:
        require_count("grid", self.grid, int(MOST_NODES**0.5), least=2)

    def _stages(self, samples: np.ndarray, rng: np.random.RandomState) -> Iterator[np.ndarray]:
        yield (grid := random_rows(samples, 4, rng).reshape(2, 2, -1))
        while True:
            order = shuffled_steps(len(samples), max(len(samples), 20 * len(grid) ** 2), rng)
            _train(grid, samples, order, "euclidean", rate=0.1, sigma=1)
            yield grid
            if len(grid) ** 2 == self.n_prototypes:
                break
            grid = np.ascontiguousarray(_doubled(_doubled(grid).swapaxes(0, 1)).swapaxes(0, 1))
        yield from _fine_tune(grid, samples, rng, "euclidean", (0.1, 2), (0.01, 1))


class GrowingGrid(GrowingMap):
    """A map that starts as 2 x 2, and inserts whole rows or columns where it is busiest.

    Its shape thus follows that of the data. It never splits, so a sample's label is its node.

    Parameters
    ----------
    nodes : int, default=900
        The map stops growing once it has at least this many nodes.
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
    history_ : History
        The record of the network's growth, which `curves` and `outputs` give as arrays.
    n_features_in_ : int
        The number of features that `fit` saw.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if `X` had columns that are all named by strings.

    References
    ----------
    Fritzke (1995), "Growing Grid: a self-organizing network with constant neighborhood range and
    adaptation strength".

    Examples
    --------
    >>> from sklearn.datasets import make_blobs
    >>> from reseed import GrowingGrid
    >>> X, _ = make_blobs(300, centers=[[0, 0], [20, 0], [0, 20]], random_state=0)
    >>> GrowingGrid(12, random_state=0).fit(X).lattice_.n_nodes >= 12
    True
    """

    version = 1

    def __init__(self, nodes: int = 900, *, random_state: Seed = None) -> None:
        self.nodes = nodes
        self.random_state = random_state

    @property
    def n_prototypes(self) -> int:
        return self.nodes

    def _check_settings(self, n_samples: int, n_features: int) -> None:
        require_count("nodes", self.nodes, MOST_NODES, least=4)

    def _stages(self, samples: np.ndarray, rng: np.random.RandomState) -> Iterator[np.ndarray]:
        yield (grid := random_rows(samples, 4, rng).reshape(2, 2, -1))
        while (size := grid.shape[0] * grid.shape[1]) < self.nodes:
            order = shuffled_steps(len(samples), 30 * size, rng)
            wins = _train(grid, samples, order, "cityblock", rate=0.05, sigma=0.9)
            yield (grid := _with_line_inserted(grid, int(wins.argmax())))
        yield from _fine_tune(grid, samples, rng, "cityblock", (0.05, 0.9), (0.005, 0.9))


def _train(
    grid: np.ndarray, samples: np.ndarray, order: np.ndarray, metric: str, rate: float, sigma: float
) -> np.ndarray:
    """In place. Returns each node's wins."""
    positions = Lattice(*grid.shape[:2]).positions
    squared = cdist(positions, positions, metric) ** 2 / (2 * sigma**2)
    kernel = np.exp(-squared, out=np.zeros_like(squared), where=squared < -np.log(KERNEL_CUTOFF))
    return present(samples, order, grid.reshape(len(positions), -1), kernel, rate).wins


def _fine_tune(
    grid: np.ndarray,
    samples: np.ndarray,
    rng: np.random.RandomState,
    metric: str,
    first: tuple[float, float],
    last: tuple[float, float],
) -> Iterator[np.ndarray]:
    """From the first rate and sigma to the last, showing every sample at least once."""
    order = shuffled_steps(len(samples), max(FINAL_STEPS, len(samples)), rng)
    schedule = np.geomspace(first, last, FINAL_EPOCHS)
    for steps, (rate, sigma) in zip(np.array_split(order, FINAL_EPOCHS), schedule, strict=True):
        _train(grid, samples, steps, metric, rate, sigma)
        yield grid


def _doubled(grid: np.ndarray) -> np.ndarray:
    """Each row becomes two, a quarter of the way to its neighbours. The rim is extrapolated."""
    padded = np.pad(grid, [(1, 1), (0, 0), (0, 0)], "reflect", reflect_type="odd")
    pairs = np.stack([0.75 * grid + 0.25 * padded[:-2], 0.75 * grid + 0.25 * padded[2:]], axis=1)
    return pairs.reshape(-1, *grid.shape[1:])


def _with_line_inserted(grid: np.ndarray, busiest: int) -> np.ndarray:
    """A new row or column between this node and the farthest of its direct neighbours."""
    lattice, weights = Lattice(*grid.shape[:2]), grid.reshape(-1, grid.shape[2])
    links = lattice.links(corners=False)
    a, b = links[(links == busiest).any(axis=1)].T
    longest = np.linalg.norm(weights[a] - weights[b], axis=1).argmax()
    before, after = lattice.positions[[a[longest], b[longest]]]
    axis = int(before[0] == after[0])
    line = grid.take([before[axis], after[axis]], axis).mean(axis)
    return np.ascontiguousarray(np.insert(grid, after[axis], line, axis))
