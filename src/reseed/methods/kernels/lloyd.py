"""scikit-learn's K-means, draw for draw and step for step."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numba import njit

from reseed.geometry import CentredRows
from reseed.geometry.voronoi import VoronoiSums

ROUNDING = 1e-12  # relative differences below this are noise


class Solution(NamedTuple):
    labels: np.ndarray
    inertia: float
    n_iter: int
    centres: Callable[[CentredRows], np.ndarray]


def kmeans(
    cells: VoronoiSums, rng: np.random.RandomState, n_init: int, max_iter: int, tol: float
) -> Solution:
    """The best of `n_init` starts. `tol` bounds the centres' summed squared shift."""
    solutions = (_lloyd(cells, _plus_plus(cells, rng), max_iter, tol) for _ in range(n_init))
    best = next(solutions)
    for solution in solutions:
        if solution.inertia < best.inertia * (1 - ROUNDING):
            best = solution
    return best


def _plus_plus(cells: VoronoiSums, rng: np.random.RandomState) -> np.ndarray:
    """Greedy k-means++."""
    n, k = len(cells.sample_norms), cells.n_cells
    ones = np.ones((n, 1))
    chosen = np.full(k, rng.choice(n, p=np.full(n, 1 / n)))
    (nearest,) = cells.with_candidates(chosen[:1], np.full(n, np.inf))
    potential = nearest.sum()
    for c, draws in enumerate(rng.uniform(size=(k - 1, 2 + int(np.log(k)))), start=1):
        candidates = _sampled_by_weight(nearest, draws * potential)
        distances = cells.with_candidates(candidates, nearest)
        # Two candidates that only help each other tie. The same sum as scikit-learn's most
        # often rounds the same way.
        potentials = (distances @ ones).ravel()
        best = potentials.argmin()
        chosen[c], nearest, potential = candidates[best], distances[best], potentials[best]
    return chosen


@njit(cache=True)
def _sampled_by_weight(weights: np.ndarray, draws: np.ndarray) -> np.ndarray:
    """Where the running sum of the weights reaches each draw."""
    samples = np.empty(len(draws), np.int64)
    i, reached = 0, weights[0]
    for trial in np.argsort(draws):
        while reached < draws[trial] and i < len(weights) - 1:
            i += 1
            reached += weights[i]
        samples[trial] = i
    return samples


def _lloyd(cells: VoronoiSums, seeds: np.ndarray, max_iter: int, tol: float) -> Solution:
    cells.start(seeds)
    labels, previous, n_iter = cells.nearest(), None, 0
    while n_iter < max_iter:
        n_iter += 1
        shift = _move_to_means(cells, _refill_empty(labels, cells))
        if previous is not None and np.array_equal(labels, previous):
            break
        previous, labels = labels, cells.nearest()
        if shift <= tol:
            break
    return Solution(labels, cells.distances(labels).sum(), n_iter, cells.frozen())


def _move_to_means(cells: VoronoiSums, member: np.ndarray) -> float:
    """Returns the centres' summed squared shift."""
    counts = np.bincount(member, minlength=cells.n_cells)
    source, scale, biggest = np.arange(len(counts)), 1 / np.maximum(counts, 1), counts.argmax()
    for c in np.flatnonzero(counts == 0):
        # scikit-learn copies the biggest cluster here, before or after it has averaged it.
        source[c], scale[c] = biggest, 1 if c < biggest else scale[biggest]
    return cells.move_centres(member, source, scale)


def _refill_empty(labels: np.ndarray, cells: VoronoiSums) -> np.ndarray:
    """Give each empty cluster one of the samples that lie farthest from their centres."""
    empty = np.flatnonzero(np.bincount(labels, minlength=cells.n_cells) == 0)
    if not len(empty):
        return labels
    distances = cells.distances(labels)
    if distances.max() <= ROUNDING * cells.sample_norms.max():
        return labels
    member = labels.copy()
    member[np.argpartition(distances, -len(empty))[: -len(empty) - 1 : -1]] = empty
    return member
