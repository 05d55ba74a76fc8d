"""scikit-learn's K-means, draw for draw and step for step, on a Gram matrix."""

from typing import NamedTuple

import numpy as np
from numba import njit
from scipy.sparse import csr_array

from reseed.methods.kernels.sums import move_samples
from reseed.parallel import split_among_threads

ROUNDING = 1e-12  # relative differences below this are noise


class Solution(NamedTuple):
    labels: np.ndarray
    inertia: float
    n_iter: int
    coefficients: csr_array  # (n_samples, k): the centres as combinations of the samples


def gram_kmeans(
    gram: np.ndarray, k: int, rng: np.random.RandomState, n_init: int, max_iter: int, tol: float
) -> Solution:
    """The best of `n_init` starts. `tol` bounds the centres' summed squared shift."""
    norms = gram.diagonal().copy()
    sums = np.empty((k, len(gram)))
    best = None
    for _ in range(n_init):
        centres = _Centres(gram, _plus_plus(gram, norms, k, rng), sums)
        solution = _lloyd(centres, norms, max_iter, tol)
        if best is None or solution.inertia < best.inertia * (1 - ROUNDING):
            best = solution
    assert best is not None
    return best


def _plus_plus(
    gram: np.ndarray, norms: np.ndarray, k: int, rng: np.random.RandomState
) -> np.ndarray:
    """Greedy k-means++. A candidate's distances to all samples are one row of the Gram matrix."""
    n = len(gram)
    ones = np.ones((n, 1))
    chosen = np.full(k, rng.choice(n, p=np.full(n, 1 / n)))
    nearest = np.maximum(norms + norms[chosen[0]] - 2 * gram[chosen[0]], 0)
    potential = nearest.sum()
    for c, draws in enumerate(rng.uniform(size=(k - 1, 2 + int(np.log(k)))), start=1):
        candidates, distances = _try_candidates(gram, norms, nearest, draws * potential)
        # Two candidates that only help each other tie. The same sum as scikit-learn's most
        # often rounds the same way.
        potentials = (distances @ ones).ravel()
        best = potentials.argmin()
        chosen[c], nearest, potential = candidates[best], distances[best], potentials[best]
    return chosen


@njit(cache=True)
def _try_candidates(
    gram: np.ndarray, norms: np.ndarray, nearest: np.ndarray, draws: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    candidates = np.full(len(draws), len(gram) - 1)
    distances = np.empty((len(draws), len(gram)))
    i, reached = 0, nearest[0]
    for trial in np.argsort(draws):
        while reached < draws[trial] and i < len(gram) - 1:
            i += 1
            reached += nearest[i]
        candidates[trial] = i
        row, out, own = gram[i], distances[trial], norms[i]
        for j in range(len(gram)):
            out[j] = min(nearest[j], max(own - 2 * row[j] + norms[j], 0.0))
    return candidates, distances


class _Centres:
    """Centre c is `scale[c]` times the sum of the samples whose `member` is `source[c]`.

    `sums[c, i]` is the inner product of sample i with the sum of cluster c.
    """

    def __init__(self, gram: np.ndarray, seeds: np.ndarray, sums: np.ndarray) -> None:
        self.gram, self.sums = gram, np.take(gram, seeds, axis=0, out=sums, mode="clip")
        self.k, self.samples = len(seeds), np.arange(len(gram))
        self.member = np.full(len(gram), -1, np.int32)
        self.source, self.scale = np.arange(self.k), np.ones(self.k)
        self.norms = gram[seeds, seeds]

    def products(self, centre: np.ndarray) -> np.ndarray:
        """<sample i, centre[i]> for every sample."""
        return self.scale[centre] * self.sums[self.source[centre], self.samples]

    def nearest(self) -> tuple[np.ndarray, np.ndarray]:
        """Each sample's nearest centre, and its squared distance less its own squared norm."""
        n = len(self.gram)
        found = np.empty(n, np.int32), np.full(n, np.inf)
        given = self.sums, self.source, 2 * self.scale, self.norms
        split_among_threads(_nearest, n, self.sums.size, *given, *found)
        return found

    def move_to_means(self, member: np.ndarray) -> float:
        """Returns the centres' summed squared shift."""
        counts = np.bincount(member, minlength=self.k)
        source, scale = np.arange(self.k), 1 / np.maximum(counts, 1)
        overlap = scale * np.bincount(member, self.products(member), self.k)
        biggest = counts.argmax()
        for c in np.flatnonzero(counts == 0):
            # scikit-learn copies the biggest cluster here, before or after it has averaged it.
            source[c], scale[c] = biggest, 1 if c < biggest else scale[biggest]
            overlap[c] = scale[c] * self.products(np.full_like(member, c))[member == biggest].sum()

        if (member != self.member).all():
            self.sums[:], self.member = 0, np.full_like(member, -1)
        move_samples(self.gram, self.sums, self.member, member)

        squared_sums = np.bincount(member, self.sums[member, self.samples], self.k)
        norms = scale**2 * squared_sums[source]
        shift = np.maximum(norms + self.norms - 2 * overlap, 0).sum()
        self.member, self.source, self.scale, self.norms = member, source, scale, norms
        return shift

    def coefficients(self) -> csr_array:
        ones, shape = np.ones(len(self.gram)), (len(self.gram), self.k)
        members = csr_array((ones, (self.samples, self.member)), shape)
        return csr_array(members[:, self.source] * self.scale)


def _lloyd(centres: _Centres, norms: np.ndarray, max_iter: int, tol: float) -> Solution:
    labels, scores = centres.nearest()
    previous, n_iter = None, 0
    while n_iter < max_iter:
        n_iter += 1
        shift = centres.move_to_means(_refill_empty(labels, norms, scores, centres.k))
        if previous is not None and np.array_equal(labels, previous):
            break
        previous, (labels, scores) = labels, centres.nearest()
        if shift <= tol:
            break
    distances = norms + centres.norms[labels] - 2 * centres.products(labels)
    return Solution(labels, np.maximum(distances, 0).sum(), n_iter, centres.coefficients())


def _refill_empty(labels: np.ndarray, norms: np.ndarray, scores: np.ndarray, k: int) -> np.ndarray:
    """Give each empty cluster one of the samples that lie farthest from their centres."""
    empty = np.flatnonzero(np.bincount(labels, minlength=k) == 0)
    distances = norms + scores
    if not len(empty) or distances.max() <= ROUNDING * norms.max():
        return labels
    member = labels.copy()
    member[np.argpartition(distances, -len(empty))[: -len(empty) - 1 : -1]] = empty
    return member


@njit(cache=True, nogil=True)
def _nearest(
    columns: slice,
    sums: np.ndarray,
    source: np.ndarray,
    slope: np.ndarray,
    norms: np.ndarray,
    all_labels: np.ndarray,
    all_scores: np.ndarray,
) -> None:
    labels, scores = all_labels[columns], all_scores[columns]
    for c in range(len(norms)):
        row, offset, factor = sums[source[c]][columns], norms[c], slope[c]
        for i in range(len(row)):
            score = offset - factor * row[i]
            if score < scores[i]:
                scores[i], labels[i] = score, c
