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
    """A map that is about as stable as K-means, finds rare groups as well, and stays in order.

    K-means finds a cluster for each node, and annealing lays these out on the lattice. Rounds on
    the samples then fit the two to each other, and a last blend sets the nodes.

    Parameters
    ----------
    grid, lattice, toroidal
        As for `SOM`.
    epochs
        Of annealing.
    sigma
        The first width, by default a third of the longer side, or a sixth on a torus.
    rounds
        Each is one epoch of the batch map, narrower than the last, and two of K-means.
    final_sigma
        The width of the last blend. A smaller one follows the data more closely, and a larger
        one has a lower topographic error. By default each fit weighs the two.
    max_samples
        Of more samples than this, a random choice trains the map. All are then placed on it.

    The attributes are those of `MapClusterer`, and `final_sigma_`, the width that was used.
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
    member, rows = np.full(geometry.n_samples, -1, np.int32), None
    if geometry.n_samples > TALL:
        rows = _some_rows(geometry.n_samples, max(START_SAMPLES, START_PER_NODE * n_nodes), rng)
    if rows is not None:
        geometry = geometry.take(rows, many_passes=True)
    start = KMeans(min(n_nodes, geometry.n_samples), max_iter=START_ITERATIONS, random_state=rng)
    member[slice(None) if rows is None else rows] = start.fit_predict(geometry)
    return member
