"""The online self-organizing map."""

import numpy as np

from reseed.geometry import Geometry, spans
from reseed.geometry.codebooks import Codebook, planar_codebook
from reseed.lattice import Grid, Lattice
from reseed.methods.base import Seed
from reseed.methods.kernels.online import train_online
from reseed.methods.maps import FixedMap
from reseed.methods.settings import require_count, require_positive

__all__ = ["SOM"]

DEFAULT_STEPS = 20_000
MAX_STEPS = 100_000_000


class SOM(FixedMap):
    """Kohonen's online self-organizing map, started in the plane of two principal components.

    For the same seed it gives the partition that MiniSom gives. MiniSom's start depends on the
    arbitrary signs of those components, so its map may be a mirror image. On a hexagonal lattice,
    or on a grid with a side of 1, its partition may differ too.

    Parameters
    ----------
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
    n_features_in_ : int
        The number of features that `fit` saw.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if `X` had columns that are all named by strings.

    References
    ----------
    Kohonen (1990), "The self-organizing map".

    Examples
    --------
    >>> from sklearn.datasets import make_blobs
    >>> from reseed import SOM
    >>> X, _ = make_blobs(300, centers=[[0, 0], [20, 0], [0, 20]], random_state=0)
    >>> model = SOM("4x3", random_state=0).fit(X)
    >>> model.cluster_centers_.shape, model.u_matrix_.shape
    ((12, 2), (4, 3))
    """

    version = 1

    def __init__(
        self,
        grid: Grid = 20,
        *,
        lattice: str = "rectangular",
        toroidal: bool = False,
        steps: int | None = None,
        sigma: float | None = None,
        learning_rate: float = 0.5,
        random_state: Seed = None,
    ) -> None:
        self.grid = grid
        self.lattice = lattice
        self.toroidal = toroidal
        self.steps = steps
        self.sigma = sigma
        self.learning_rate = learning_rate
        self.random_state = random_state

    def _check_settings(self, n_samples: int, n_features: int) -> None:
        require_positive("sigma", self._first_sigma())
        require_count("steps", self._n_steps(n_samples), MAX_STEPS)
        require_positive("learning_rate", self.learning_rate, 1)

    def _fit(self, geometry: Geometry) -> None:
        lattice = self._lattice()
        self._adopt(geometry, lattice, self._train(geometry, lattice))

    def _train(self, geometry: Geometry, lattice: Lattice) -> Codebook:
        order = self._order(geometry.n_samples, geometry.n_features, self._rng())
        decay = 1 + np.arange(len(order)) / (len(order) / 2)
        sigmas, rates = self._first_sigma() / decay, self.learning_rate / decay

        plane = start_plane(lattice)
        norms = plane**2 @ (geometry.principal_axes**2).sum(axis=1)
        codebook = planar_codebook(geometry, plane)
        train_online(codebook, norms, lattice, order, sigmas, rates)
        return codebook

    def _order(self, n_samples: int, n_features: int, rng: np.random.RandomState) -> np.ndarray:
        """MiniSom's order, except that too few steps are sampled from all rows, not the first."""
        for piece in spans(self._lattice().n_nodes, n_features, 2**16):
            # MiniSom samples random weights first, even when a PCA start replaces them.
            rng.random_sample((piece.stop - piece.start) * n_features)
        steps = self._n_steps(n_samples)
        return rng.permutation(np.arange(max(steps, n_samples)) % n_samples)[:steps]

    def _n_steps(self, n_samples: int) -> int:
        return max(DEFAULT_STEPS, n_samples) if self.steps is None else self.steps

    def _first_sigma(self) -> float:
        return self._lattice().reach / 2 if self.sigma is None else self.sigma

    def _flops_per_cell(self, n_samples: int) -> float:
        return 4 * self.n_prototypes * self._n_steps(n_samples) / n_samples + 2 * n_samples


def start_plane(lattice: Lattice) -> np.ndarray:
    """(n_nodes, 2): each node's start along the two principal axes, from -1 to 1."""
    return 2 * lattice.positions / np.maximum(np.array(lattice.shape) - 1, 1) - 1
