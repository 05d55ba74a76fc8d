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
    """Kohonen's online map from a PCA start: MiniSom's partition, seed for seed.

    MiniSom's start depends on arbitrary signs. They matter, so that its map may differ, on a grid
    with a side of 1 and on a hexagonal one.

    Parameters
    ----------
    grid
        `20` is 20 x 20; `"12x8"` or `(12, 8)` has 12 rows of 8.
    lattice, toroidal
        `"rectangular"` or `"hexagonal"`; and whether opposite borders touch.
    steps
        How many samples are shown. By default 20,000, or each once if there are more.
    sigma
        The first width of the Gaussian neighbourhood, by default half the longer side, or a
        quarter on a torus. A smaller one follows the data more closely and keeps less order.
    learning_rate
        The first rate. It and sigma both fall to a third, as 1 / (1 + 2 t / steps).

    The attributes are those of `MapClusterer`.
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
