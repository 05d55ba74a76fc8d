"""The annealed batch map."""

import numpy as np

from reseed.geometry import Geometry
from reseed.lattice import Grid, Lattice
from reseed.methods.base import Seed
from reseed.methods.kernels.batch import BatchMap
from reseed.methods.maps import MapClusterer
from reseed.methods.settings import require_count, require_positive

__all__ = ["BatchSOM"]

ORDERED_SIGMA = 1.0  # where the annealing ends
TIGHTENING = (0, 0)  # two epochs of K-means
REORDERING_SIGMA = 0.7


class BatchSOM(MapClusterer):
    """A map that is about as stable as K-means, finds rare groups as well, and stays in order.

    It anneals from random samples to a width of one node. Rounds of K-means then let small groups
    claim nodes, with a narrow epoch between them to keep the order. A last blend sets the nodes.

    Parameters
    ----------
    grid, lattice, toroidal
        As for `SOM`.
    epochs
        Of annealing.
    sigma
        The first width, by default a third of the longer side, or a sixth on a torus.
    rounds
        Of K-means. With 0 it is a plain annealed map.
    final_sigma
        The width of the last blend. A smaller one follows the data more closely, and a larger
        one has a lower topographic error.

    The attributes are those of `MapClusterer`.
    """

    def __init__(
        self,
        grid: Grid = 20,
        *,
        lattice: str = "rectangular",
        toroidal: bool = False,
        epochs: int = 15,
        sigma: float | None = None,
        rounds: int = 4,
        final_sigma: float = 0.85,
        random_state: Seed = None,
    ) -> None:
        self.grid = grid
        self.lattice = lattice
        self.toroidal = toroidal
        self.epochs = epochs
        self.sigma = sigma
        self.rounds = rounds
        self.final_sigma = final_sigma
        self.random_state = random_state

    def _check_settings(self, n_samples: int, n_features: int) -> None:
        require_count("epochs", self.epochs, 10_000)
        require_count("rounds", self.rounds, 1000, least=0)
        require_positive("sigma", self._first_sigma())
        require_positive("final_sigma", self.final_sigma)

    @property
    def n_prototypes(self) -> int:
        return self._lattice().n_nodes

    def schedule(self) -> list[float]:
        """The width of each epoch; 0 for one of K-means."""
        first = self._first_sigma()
        annealing = np.geomspace(first, min(first, ORDERED_SIGMA), self.epochs)
        return [*annealing, *([REORDERING_SIGMA, *TIGHTENING] * self.rounds)[1:]]

    def _fit(self, geometry: Geometry) -> None:
        lattice = self._lattice()
        starts = self._rng().permutation(geometry.n_samples)[: lattice.n_nodes]
        trained = BatchMap(geometry, lattice, starts)
        for sigma in self.schedule():
            trained.epoch(sigma)
        trained.place(self.final_sigma)
        self._adopt(geometry, lattice, trained)

    def _lattice(self) -> Lattice:
        return Lattice.parse(self.grid, self.lattice, self.toroidal)

    def _first_sigma(self) -> float:
        return self._lattice().reach / 3 if self.sigma is None else self.sigma

    def _flops_per_cell(self, n_samples: int) -> float:
        return 2 * self.n_prototypes * len(self.schedule())
