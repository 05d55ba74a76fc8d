"""What the growing networks share as estimators."""

from collections.abc import Iterator

import numpy as np

from reseed.geometry import CentredRows, Geometry
from reseed.geometry.coordinates import Coordinates
from reseed.geometry.matching import match_rows
from reseed.methods.base import PrototypeClusterer
from reseed.methods.growing.graph import edges
from reseed.methods.growing.history import History, Network
from reseed.methods.placement import Placement
from reseed.outputs import Output


class GrowingClusterer(PrototypeClusterer):
    """A network that changes its own structure. Subclasses write `_grow`."""

    def curves(self) -> dict[str, np.ndarray]:
        return self.history_.curves

    def outputs(self) -> tuple[Output, ...]:
        return *super().outputs(), self.history_.growth

    def _grow(self, samples: np.ndarray, rng: np.random.RandomState) -> Iterator[Network]:
        """The network at the start, and after each epoch."""
        raise NotImplementedError

    def _run(self, geometry: Geometry) -> Coordinates:
        space = Coordinates(geometry)
        self.history_ = History(space, self._grow(space.samples, self._rng()))
        return space


class SplittingClusterer(GrowingClusterer):
    """A network whose sub-networks are the clusters, so that it finds their number itself."""

    @property
    def multi_prototypes_(self) -> list[np.ndarray]:
        """For each cluster, its neurons."""
        neurons = self.cluster_centers_
        return [neurons[self.neuron_labels_ == cluster] for cluster in range(self.n_clusters_)]

    def placement(self) -> Placement:
        return Placement(self.cluster_centers_, self.neuron_labels_)

    def _fit(self, geometry: Geometry) -> None:
        space = self._run(geometry)
        (weights, linked), parts = self.history_.last, self.history_.last_parts
        nearest = match_rows(CentredRows(space.samples, np.zeros(weights.shape[1])), weights).best
        owners, self.labels_ = np.unique(parts[nearest], return_inverse=True)
        kept = np.isin(parts, owners)
        self.n_clusters_, self.neuron_labels_ = len(owners), np.searchsorted(owners, parts[kept])
        self.edges_ = edges(linked[np.ix_(kept, kept)])
        mean = geometry.centred.mean
        self._compute_centers = lambda: mean + space.centred_features(weights[kept])


def random_rows(samples: np.ndarray, count: int, rng: np.random.RandomState) -> np.ndarray:
    """Without replacement, if there are enough."""
    return samples[rng.choice(len(samples), count, replace=len(samples) < count)]


def shuffled_steps(n_samples: int, steps: int, rng: np.random.RandomState) -> np.ndarray:
    """One fresh permutation of the samples after another."""
    epochs = [rng.permutation(n_samples) for _ in range(-(-steps // n_samples))]
    return np.concatenate(epochs)[:steps]
