"""Fritzke's growing neural gas, step by step."""

from typing import NamedTuple

import numpy as np
from numba import njit

from reseed.methods.growing.competition import attract, least, measure

WINNER_RATE, NEIGHBOUR_RATE = 0.05, 0.0006
INSERT_EVERY = 100
ERROR_DECAY = 0.995
VACANT = 1e9  # where an unused neuron waits, too far away to win


class Gas(NamedTuple):
    """Room for the most neurons allowed. One with no edge is unused."""

    columns: np.ndarray  # (n_features, capacity)
    ages: np.ndarray  # (capacity, capacity), 1 for a fresh edge and 0 for none
    errors: np.ndarray

    @classmethod
    def start(cls, pair: np.ndarray, capacity: int) -> "Gas":
        columns = np.full((pair.shape[1], capacity), VACANT)
        ages = np.zeros((capacity, capacity), np.int16)
        columns[:, :2], ages[0, 1], ages[1, 0] = pair.T, 1, 1
        return cls(columns, ages, np.zeros(capacity))

    def network(self) -> tuple[np.ndarray, np.ndarray]:
        used = self.ages.any(axis=1)
        return self.columns.T[used], self.ages[np.ix_(used, used)] > 0


@njit(cache=True)
def adapt(gas: Gas, samples: np.ndarray, order: np.ndarray, max_age: int, grow: bool) -> None:
    columns, ages, errors = gas
    squared = np.empty(len(errors))
    for step, index in enumerate(order):
        sample = samples[index]
        measure(sample, columns, squared)
        winner = least(squared)
        errors[winner] += squared[winner]
        squared[winner] = np.inf
        runner_up = least(squared)

        attract(columns, winner, sample, WINNER_RATE)
        row = ages[winner]
        for other in range(len(row)):
            if row[other]:
                attract(columns, other, sample, NEIGHBOUR_RATE)
                row[other] = ages[other, winner] = 0 if row[other] > max_age else row[other] + 1
                if not row[other] and other != runner_up and not ages[other].any():
                    columns[:, other], errors[other] = VACANT, 0
        row[runner_up] = ages[runner_up, winner] = 1

        if grow and (step + 1) % INSERT_EVERY == 0:
            _insert(gas)
        for j in range(len(errors)):
            errors[j] = errors[j] * ERROR_DECAY if errors[j] > 1e-200 else 0  # no denormals


@njit(cache=True)
def _insert(gas: Gas) -> None:
    """Midway between the neuron with the most error and its neighbour with the most."""
    columns, ages, errors = gas
    new, worst = columns[0].argmax(), errors.argmax()
    if columns[0, new] != VACANT or not errors[worst]:
        return
    partner = np.where(ages[worst] > 0, errors, -1.0).argmax()
    for f in range(len(columns)):
        columns[f, new] = (columns[f, worst] + columns[f, partner]) / 2
    ages[worst, partner] = ages[partner, worst] = 0
    ages[new, worst] = ages[worst, new] = ages[new, partner] = ages[partner, new] = 1
    errors[worst] /= 2
    errors[partner] /= 2
    errors[new] = errors[worst]
