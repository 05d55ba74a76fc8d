"""Generalized SOMs that split and merge: neuron chains (DSOM) and trees."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from reseed.methods.base import Seed
from reseed.methods.growing import operations
from reseed.methods.growing.competition import present
from reseed.methods.growing.graph import kernel_by_hops
from reseed.methods.growing.history import Network
from reseed.methods.networks import SplittingClusterer, random_rows
from reseed.methods.settings import require_count, require_positive
from reseed.outputs import Chain, Output

__all__ = ["GeSOMChain", "GeSOMTree"]

MOST_NEURONS = 5000
SCARCE, AMPLE = 3, 12  # samples for each dimension of the data


class Rules(NamedTuple):
    """The paper gives no thresholds. These are reseed's own."""

    chain: bool
    busy: float  # a neuron is busy above this many wins per square root of the samples, or 4
    idle: float  # and idle below this share of that, or 1
    rates: tuple[float, float]  # first and last
    sigmas: tuple[float, float]  # they rise: a wide start would drag neurons across the gaps
    locality: float  # see `operations.cut`
    smallest: int  # sub-networks with fewer neurons are dropped
    warm_up: float  # the share of epochs before the first cut
    cuts: tuple[float, float]  # the defaults where samples are scarce, and where they are ample
    joins: tuple[float, float]


class GeSOM(SplittingClusterer):
    """What the tree and the chain share. Each has its own `Rules`."""

    rules: Rules
    epochs: int
    cut: float | None
    join: float | None

    def _check_settings(self, n_samples: int, n_features: int) -> None:
        require_count("epochs", self.epochs, 10_000)
        for name in ("cut", "join"):
            if (value := getattr(self, name)) is not None:
                require_positive(name, value)

    def measurements(self) -> dict[str, float]:
        return {"cut": self.cut_, "join": self.join_}

    def _thresholds(self, samples: np.ndarray) -> tuple[float, float]:
        """`cut` and `join`.

        Where samples are scarce, all lie about equally far apart. Every edge is then long, and one
        that crosses a gap stands out less.
        """
        supply = AMPLE if self.cut else len(samples) / _dimensions(samples)
        cut, join = (
            np.interp(np.log(supply), np.log([SCARCE, AMPLE]), ends)
            for ends in (self.rules.cuts, self.rules.joins)
        )
        return float(self.cut or cut), float(self.join or join)

    def _grow(self, samples: np.ndarray, rng: np.random.RandomState) -> Iterator[Network]:
        rules = self.rules
        self.cut_, self.join_ = self._thresholds(samples)
        busy = max(4, rules.busy * np.sqrt(len(samples)), 3 * len(samples) / MOST_NEURONS)
        idle = max(1, rules.idle * busy)
        weights, linked = random_rows(samples, 2, rng), ~np.eye(2, dtype=bool)
        yield Network(weights.copy(), linked.copy())
        schedule = (np.linspace(*ends, self.epochs) for ends in (rules.rates, rules.sigmas))
        for epoch, (rate, sigma) in enumerate(zip(*schedule, strict=True)):
            order, kernel = rng.permutation(len(samples)), kernel_by_hops(linked, sigma)
            wins, _, last_won = present(samples, order, weights, kernel, rate)

            alive = operations.prune(weights, linked, wins, float(idle))
            weights, linked, wins, last_won = _survivors(alive, weights, linked, wins, last_won)
            if epoch >= rules.warm_up * self.epochs:
                operations.cut(weights, linked, self.cut_, rules.locality)
                alive = operations.drop(linked, rules.smallest)
                weights, linked, wins, last_won = _survivors(alive, weights, linked, wins, last_won)
            if epoch < self.epochs - 1:  # a neuron from the last epoch would never be trained
                weights, linked = operations.insert(
                    weights, linked, wins, samples[last_won], float(busy), rules.chain
                )
            operations.join(weights, linked, self.join_, rules.chain)
            yield Network(weights, linked)


class GeSOMTree(GeSOM):
    """A generalized SOM of trees, which split and merge until each covers one cluster.

    It grows from two neurons, and splits where its edges stretch across empty space, so it finds
    the number of clusters itself. Trees fill volumes evenly, and suit clusters of unequal density
    better than chains do.

    Parameters
    ----------
    epochs : int, default=200
        Each epoch shows every sample once. It ends by pruning idle neurons, cutting long edges,
        dropping tiny sub-networks, inserting neurons and joining near sub-networks.
    cut : float or None, default=None
        An edge is cut when it is this many times longer than the usual one. A lower value finds
        more clusters. None means 3.4, falling to 2.6 on data with few samples for its number of
        dimensions, as an expression cohort has.
    join : float or None, default=None
        Two sub-networks are linked when they lie within this many times their mean edge. Keep it at
        least as high as `cut`. None means 3.8, falling to 2.6 along with a `cut` of None.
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
    cut_ : float
        The `cut` that was used.
    join_ : float
        The `join` that was used.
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
    >>> from reseed import GeSOMTree
    >>> X, _ = make_blobs(300, centers=[[0, 0], [20, 0], [0, 20]], random_state=0)
    >>> GeSOMTree(random_state=0).fit(X).n_clusters_
    3
    """

    version = 2
    rules = Rules(False, 0.36, 1 / 5, (0.5, 0.015), (0.7, 2.3), 1.0, 3, 0.1, (2.6, 3.4), (2.6, 3.8))

    def __init__(
        self,
        epochs: int = 200,
        *,
        cut: float | None = None,
        join: float | None = None,
        random_state: Seed = None,
    ) -> None:
        self.epochs, self.cut, self.join, self.random_state = epochs, cut, join, random_state


class GeSOMChain(GeSOM):
    """A generalized SOM of chains, which split and merge until each covers one cluster.

    It grows from two neurons, and splits where its edges stretch across empty space, so it finds
    the number of clusters itself. Chains join only at their ends. On data with few features they
    split more readily than trees do.

    Parameters
    ----------
    epochs : int, default=200
        Each epoch shows every sample once. It ends by pruning idle neurons, cutting long edges,
        dropping tiny sub-networks, inserting neurons and joining near sub-networks.
    cut : float or None, default=None
        An edge is cut when it is this many times longer than the usual one. A lower value finds
        more clusters. None means 4.5, falling to 3.2 on data with few samples for its number of
        dimensions, as an expression cohort has.
    join : float or None, default=None
        Two sub-networks are linked when they lie within this many times their mean edge. Keep it at
        least as high as `cut`. None means 5.0, falling to 3.4 along with a `cut` of None.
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
    cut_ : float
        The `cut` that was used.
    join_ : float
        The `join` that was used.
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
    >>> from reseed import GeSOMChain
    >>> X, _ = make_blobs(300, centers=[[0, 0], [20, 0], [0, 20]], random_state=0)
    >>> GeSOMChain(random_state=0).fit(X).n_clusters_
    3
    """

    version = 2
    rules = Rules(True, 0.33, 1 / 3, (0.18, 0.025), (0.6, 3.6), 0.5, 2, 0.2, (3.2, 4.5), (3.4, 5.0))

    def __init__(
        self,
        epochs: int = 200,
        *,
        cut: float | None = None,
        join: float | None = None,
        random_state: Seed = None,
    ) -> None:
        self.epochs, self.cut, self.join, self.random_state = epochs, cut, join, random_state

    def outputs(self) -> tuple[Output, ...]:
        neurons = self.cluster_centers_[walk := self._walk()]
        distances = np.linalg.norm(np.diff(neurons, axis=0), axis=1).astype(np.float32)
        return *super().outputs(), Chain(distances, np.diff(self.neuron_labels_[walk]) != 0)

    def _walk(self) -> list[int]:
        """All neurons from end to end, each sub-chain followed by the one whose end is nearest."""
        neurons = self.cluster_centers_
        around: dict[int, set[int]] = {neuron: set() for neuron in range(len(neurons))}
        for a, b in self.edges_.tolist():
            around[a].add(b)
            around[b].add(a)
        ends = [neuron for neuron in around if len(around[neuron]) < 2]
        walk: list[int] = []
        while ends:
            here = neurons[walk[-1] if walk else ends[0]]
            walk.append(ends[np.linalg.norm(neurons[ends] - here, axis=1).argmin()])
            while onward := around[walk[-1]] - set(walk[-2:]):
                walk.append(onward.pop())
            ends = [end for end in ends if end not in walk]
        return walk


def _dimensions(centred: np.ndarray) -> float:
    """The participation ratio: d if the variance is shared equally by d principal components."""
    products = centred.T @ centred if len(centred) > centred.shape[1] else centred @ centred.T
    squares = (products**2).sum()
    return products.trace() ** 2 / squares if squares else 1


def _survivors(
    alive: np.ndarray, weights: np.ndarray, linked: np.ndarray, *each: np.ndarray
) -> tuple[np.ndarray, ...]:
    if alive.all():
        return weights, linked, *each
    links = np.ascontiguousarray(linked[alive][:, alive])
    return weights[alive], links, *(array[alive] for array in each)
