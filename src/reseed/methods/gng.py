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
    """Links the two neurons nearest to each sample, and forgets the links that go unused.

    Parameters
    ----------
    max_age
        An edge goes once its neurons have won this many samples without renewing it.
        A lower one finds more clusters.
    max_neurons
        By default 8 sqrt(n_samples), and at most a third of the samples.

    The attributes are those of `SplittingClusterer`.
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
