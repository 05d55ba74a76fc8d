"""Incremental grid growing."""

from collections.abc import Iterator

import numpy as np

from reseed.methods.base import Seed
from reseed.methods.growing.competition import present
from reseed.methods.growing.graph import edges, kernel_by_hops
from reseed.methods.growing.history import Network
from reseed.methods.networks import SplittingClusterer, random_rows
from reseed.methods.settings import require_count, require_positive

__all__ = ["IGG"]

SIGMA = 0.8
RATES = 0.1, 0.01
NEURONS_PER_ROOT = 3  # of the number of samples
SIDES = (1, -1, 1j, -1j)  # a cell is a complex number


class IGG(SplittingClusterer):
    """Incremental grid growing, in which the separate parts of a grid are the clusters.

    The grid grows at its rim, and the links between its neighbours are cut and restored. It never
    loses a neuron.

    Parameters
    ----------
    epochs : int, default=150
        Each epoch shows every sample once, and may then grow the grid at one place.
    cut : float, default=2.0
        A link is cut when it is this many times longer than the mean link. A lower value finds more
        clusters.
    join : float, default=1.0
        Neighbours in the grid are linked again when they lie within this many times the mean link.
    random_state : int, RandomState or None, default=None
        The seed. The same integer gives the same result every time, and None gives a new one.

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
        The sub-network of each sample's nearest neuron.
    n_clusters_ : int
        The number of sub-networks that hold a sample. The others are discarded.
    cluster_centers_ : ndarray of shape (n_neurons, n_features)
        The neurons.
    neuron_labels_ : ndarray of shape (n_neurons,)
        The cluster of each neuron.
    multi_prototypes_ : list of ndarray
        The neurons of each cluster.
    edges_ : ndarray of shape (n_edges, 2)
        The pairs of neurons that are linked.
    history_ : History
        The record of the network's growth, which `curves` and `outputs` give as arrays.
    n_features_in_ : int
        The number of features that `fit` saw.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if `X` had columns that are all named by strings.

    References
    ----------
    Blackmore and Miikkulainen (1993), "Incremental grid growing: encoding high-dimensional
    structure into a two-dimensional feature map".

    Examples
    --------
    >>> from sklearn.datasets import make_blobs
    >>> from reseed import IGG
    >>> X, _ = make_blobs(300, centers=[[0, 0], [20, 0], [0, 20]], random_state=0)
    >>> model = IGG(random_state=0).fit(X)
    >>> len(set(model.predict([[0, 0], [20, 0], [0, 20]])))
    3
    """

    version = 1

    def __init__(
        self, epochs: int = 150, *, cut: float = 2.0, join: float = 1.0, random_state: Seed = None
    ) -> None:
        self.epochs = epochs
        self.cut = cut
        self.join = join
        self.random_state = random_state

    def _check_settings(self, n_samples: int, n_features: int) -> None:
        require_count("epochs", self.epochs, 10_000)
        require_positive("cut", self.cut)
        require_positive("join", self.join)

    def _grow(self, samples: np.ndarray, rng: np.random.RandomState) -> Iterator[Network]:
        cells = {cell: neuron for neuron, cell in enumerate([0, 1, 1j, 1 + 1j])}
        adjacent = _adjacent(cells)
        weights, linked = random_rows(samples, 4, rng), adjacent.copy()
        yield Network(weights, linked)
        for rate in np.linspace(*RATES, self.epochs):
            order = rng.permutation(len(samples))
            errors = present(samples, order, weights, kernel_by_hops(linked, SIGMA), rate).errors
            if len(weights) < NEURONS_PER_ROOT * np.sqrt(len(samples)):
                some = random_rows(samples, 4, rng)
                weights, linked = _extend(cells, weights, linked, errors, some)
                adjacent = _adjacent(cells)
            a, b = edges(adjacent).T
            lengths, held = np.linalg.norm(weights[a] - weights[b], axis=1), linked[a, b]
            usual = lengths[held if held.any() else ~held].mean()
            held = np.where(held, lengths <= self.cut * usual, lengths < self.join * usual)
            linked[a, b] = linked[b, a] = held
            yield Network(weights, linked)


def _adjacent(cells: dict[complex, int]) -> np.ndarray:
    adjacent = np.zeros((len(cells), len(cells)), bool)
    for cell, neuron in cells.items():
        adjacent[neuron, [cells[cell + side] for side in SIDES if cell + side in cells]] = True
    return adjacent


def _extend(
    cells: dict[complex, int],
    weights: np.ndarray,
    linked: np.ndarray,
    errors: np.ndarray,
    random_samples: np.ndarray,
) -> Network:
    """Fill the free cells around the neuron of the rim that has the most error."""
    rim = (cell for cell in cells if any(cell + side not in cells for side in SIDES))
    centre = max(rim, key=lambda cell: errors[cells[cell]])
    parent, old, added = cells[centre], dict(cells), []
    for side, sample in zip(SIDES, random_samples, strict=True):
        if (cell := centre + side) in old:
            continue
        around = [old[cell + step] for step in SIDES if cell + step in old]
        if len(around) > 1:
            added.append(weights[around].mean(axis=0))
        elif centre - side in old and linked[parent, old[centre - side]]:
            added.append(1.5 * weights[parent] - 0.5 * weights[old[centre - side]])
        else:
            added.append(0.99 * weights[parent] + 0.01 * sample)
        cells[cell] = len(cells)
    linked = np.pad(linked, (0, len(added)))
    linked[parent, len(old) :] = linked[len(old) :, parent] = True
    return Network(np.vstack([weights, added]), linked)
