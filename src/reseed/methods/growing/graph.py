"""The neuron graph: its edges, its sub-networks, and distances in it."""

import numpy as np
from numba import njit

Neuron = int | np.integer


@njit(cache=True)
def distance(weights: np.ndarray, a: Neuron, b: Neuron) -> float:
    total = 0.0
    for f in range(weights.shape[1]):
        total += (weights[a, f] - weights[b, f]) ** 2
    return np.sqrt(total)


@njit(cache=True)
def set_link(linked: np.ndarray, a: Neuron, b: Neuron, state: bool) -> None:
    linked[a, b] = linked[b, a] = state


@njit(cache=True)
def lists(matrix: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Row a is not zero in the columns `columns[starts[a]:starts[a + 1]]`."""
    starts = np.zeros(len(matrix) + 1, np.int64)
    columns = np.empty(matrix.size, np.int32)
    count = 0
    for a in range(len(matrix)):
        for b in range(len(matrix)):
            if matrix[a, b]:
                columns[count] = b
                count += 1
        starts[a + 1] = count
    return starts, columns[:count]


@njit(cache=True)
def edges(linked: np.ndarray) -> np.ndarray:
    """(n_edges, 2), each once."""
    starts, columns = lists(linked)
    found = np.empty((len(columns) // 2, 2), np.int64)
    count = 0
    for a in range(len(linked)):
        for b in columns[starts[a] : starts[a + 1]]:
            if a < b:
                found[count, 0], found[count, 1] = a, b
                count += 1
    return found


@njit(cache=True)
def components(linked: np.ndarray) -> np.ndarray:
    """Each neuron's sub-network, numbered in the order of their first neurons."""
    starts, columns = lists(linked)
    part, hops = np.full(len(linked), -1), np.full(len(linked), -1)
    queue, count = np.empty(len(linked), np.int64), 0
    for first in range(len(linked)):
        if part[first] < 0:
            for neuron in queue[: _spread(starts, columns, first, len(linked), hops, queue)]:
                part[neuron] = count
            count += 1
    return part


@njit(cache=True)
def kernel_by_hops(linked: np.ndarray, sigma: float) -> np.ndarray:
    """The Gaussian neighbourhood over the graph. Beyond 2.5 sigma nothing moves."""
    reach = max(1, round(2.5 * sigma))
    gaussian = np.exp(-(np.arange(reach + 1.0) ** 2) / (2 * sigma**2))
    starts, columns = lists(linked)
    kernel = np.zeros(linked.shape)
    hops, queue = np.full(len(linked), -1), np.empty(len(linked), np.int64)
    for winner in range(len(linked)):
        for neuron in queue[: _spread(starts, columns, winner, reach, hops, queue)]:
            kernel[winner, neuron], hops[neuron] = gaussian[hops[neuron]], -1
    return kernel


@njit(cache=True)
def _spread(
    starts: np.ndarray,
    columns: np.ndarray,
    first: int,
    reach: int,
    hops: np.ndarray,
    queue: np.ndarray,
) -> int:
    """Breadth first, over neurons whose `hops` is -1. Returns how many it put in `queue`."""
    queue[0], hops[first] = first, 0
    done, found = 0, 1
    while done < found and hops[queue[done]] < reach:
        a = queue[done]
        for b in columns[starts[a] : starts[a + 1]]:
            if hops[b] < 0:
                queue[found], hops[b] = b, hops[a] + 1
                found += 1
        done += 1
    return found
