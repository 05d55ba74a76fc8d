"""The winner-takes-most step, which all the networks share."""

from typing import NamedTuple

import numpy as np
from numba import njit

from reseed.methods.growing.graph import lists

INDEX_BITS = 2**16 - 1


class Activity(NamedTuple):
    """Of each neuron, during one epoch."""

    wins: np.ndarray
    errors: np.ndarray  # the summed squared distances to the samples that it won
    last_won: np.ndarray  # a sample


@njit(cache=True, fastmath=True)
def measure(sample: np.ndarray, columns: np.ndarray, squared: np.ndarray) -> None:
    """Squared distances to the neurons, which are columns so that the loop over them vectorises."""
    for f in range(len(sample)):
        row, x = columns[f], sample[f]
        if f == 0:
            for j in range(len(squared)):
                squared[j] = (row[j] - x) ** 2
        else:
            for j in range(len(squared)):
                squared[j] += (row[j] - x) ** 2


@njit(cache=True)
def least(squared: np.ndarray) -> int:
    """An argmin that vectorises: such floats order as their bits do, and the last hold the index.

    It also sends ties within rounding to the first neuron, whatever the data's units.
    """
    bits, best = squared.view(np.int64), np.iinfo(np.int64).max
    for j in range(len(bits)):
        best = min(best, (bits[j] & ~INDEX_BITS) | j)
    return best & INDEX_BITS


@njit(cache=True, inline="always")
def attract(columns: np.ndarray, neuron: int, sample: np.ndarray, gain: float) -> None:
    for f in range(len(sample)):
        columns[f, neuron] += gain * (sample[f] - columns[f, neuron])


@njit(cache=True)
def present(
    samples: np.ndarray, order: np.ndarray, weights: np.ndarray, kernel: np.ndarray, rate: float
) -> Activity:
    """Each sample in turn moves neuron j towards itself by `rate * kernel[winner, j]`, in place."""
    starts, movers = lists(kernel)
    columns, squared = np.ascontiguousarray(weights.T), np.empty(len(weights))
    wins, last_won = np.zeros(len(weights), np.int64), np.zeros(len(weights), np.int64)
    errors = np.zeros(len(weights))
    for index in order:
        sample = samples[index]
        measure(sample, columns, squared)
        winner = least(squared)
        wins[winner] += 1
        errors[winner] += squared[winner]
        last_won[winner] = index
        for entry in range(starts[winner], starts[winner + 1]):
            attract(columns, movers[entry], sample, rate * kernel[winner, movers[entry]])
    for j in range(len(weights)):
        for f in range(len(columns)):
            weights[j, f] = columns[f, j]
    return Activity(wins, errors, last_won)
