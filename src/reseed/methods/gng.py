"""The growing neural gas."""

from collections.abc import Iterator

import numpy as np

from reseed.methods.base import Seed
from reseed.methods.growing.gas import INSERT_EVERY, Gas, adapt
from reseed.methods.growing.history import Network
from reseed.methods.networks import SplittingClusterer, random_rows, shuffled_steps
from reseed.methods.settings import require_count

__all__ = ["GNG"]

EPOCHS = 100  # equal parts of the steps, for the record of growth
GROWING_EPOCHS = 80
MOST_NEURONS = 5000


class GNG(SplittingClusterer):
    """The growing neural gas, whose separate sub-networks are the clusters.

    It links the two neurons that are nearest to each sample, forgets the links that go unused, and
    inserts neurons where the error is greatest.

    Parameters
    ----------
    max_age : int, default=40
        An edge is removed once its neurons have won this many samples without renewing it. A lower
        value finds more clusters.
    max_neurons : int or None, default=None
        The network stops growing at this size. None means 8 times the square root of the number of
        samples, but at most a third of the samples.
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
    Fritzke (1995), "A growing neural gas network learns topologies".

    Examples
    --------
    >>> from sklearn.datasets import make_blobs
    >>> from reseed import GNG
    >>> X, _ = make_blobs(300, centers=[[0, 0], [20, 0], [0, 20]], random_state=0)
    >>> model = GNG(random_state=0).fit(X)
    >>> len(set(model.predict([[0, 0], [20, 0], [0, 20]])))
    3
    """

    version = 1

    def __init__(
        self, max_age: int = 40, *, max_neurons: int | None = None, random_state: Seed = None
    ) -> None:
        self.max_age = max_age
        self.max_neurons = max_neurons
        self.random_state = random_state

    def _check_settings(self, n_samples: int, n_features: int) -> None:
        require_count("max_age", self.max_age, 30_000)
        require_count("max_neurons", self._capacity(n_samples), MOST_NEURONS, least=2)

    def _capacity(self, n_samples: int) -> int:
        usual = max(2, int(min(n_samples / 3, 8 * np.sqrt(n_samples), MOST_NEURONS)))
        return usual if self.max_neurons is None else self.max_neurons

    def _grow(self, samples: np.ndarray, rng: np.random.RandomState) -> Iterator[Network]:
        capacity = self._capacity(len(samples))
        steps = max(30 * len(samples), 400 * capacity)
        per_epoch = INSERT_EVERY * -(-steps // (EPOCHS * INSERT_EVERY))
        gas = Gas.start(random_rows(samples, 2, rng), capacity)
        yield Network(*gas.network())
        orders = shuffled_steps(len(samples), EPOCHS * per_epoch, rng).reshape(EPOCHS, -1)
        for epoch, order in enumerate(orders):
            adapt(gas, samples, order, self.max_age, epoch < GROWING_EPOCHS)
            yield Network(*gas.network())
