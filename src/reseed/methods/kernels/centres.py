"""Two ways to hold the centres of K-means, with the same operations on each."""

from collections.abc import Callable
from typing import Protocol

import numpy as np
from numba import njit

from reseed.geometry import CentredRows
from reseed.methods.kernels.nearest import nearest_with_lead
from reseed.methods.kernels.sums import membership, move_rows, move_samples
from reseed.parallel import split_among_threads


class Centres(Protocol):
    k: int
    sample_norms: np.ndarray  # squared

    def with_candidates(self, candidates: np.ndarray, nearest: np.ndarray) -> np.ndarray:
        """(n_candidates, n_samples): the squared distance to each, or `nearest` if that is less."""

    def start(self, seeds: np.ndarray) -> None:
        """Put a centre on each of these samples."""

    def nearest(self) -> np.ndarray:
        """Each sample's nearest centre."""

    def distances(self, labels: np.ndarray) -> np.ndarray:
        """Each sample's squared distance to this centre."""

    def move_to_means(self, member: np.ndarray) -> float:
        """Returns the centres' summed squared shift."""

    def frozen(self) -> Callable[[CentredRows], np.ndarray]:
        """What gives the present centres as centred vectors, later."""


def _averaging(member: np.ndarray, k: int) -> tuple[np.ndarray, np.ndarray]:
    """Centre c is to be `scale[c]` times the sum of cluster `source[c]`."""
    counts = np.bincount(member, minlength=k)
    source, scale, biggest = np.arange(k), 1 / np.maximum(counts, 1), counts.argmax()
    for c in np.flatnonzero(counts == 0):
        # scikit-learn copies the biggest cluster here, before or after it has averaged it.
        source[c], scale[c] = biggest, 1 if c < biggest else scale[biggest]
    return source, scale


class GramCentres:
    """Known only by `sums[c, i]`, the inner product of sample i with the sum of cluster c."""

    def __init__(self, gram: np.ndarray, k: int) -> None:
        self.gram, self.k, self.sums = gram, k, np.empty((k, len(gram)))
        self.sample_norms, self.samples = gram.diagonal().copy(), np.arange(len(gram))

    def with_candidates(self, candidates: np.ndarray, nearest: np.ndarray) -> np.ndarray:
        distances = np.empty((len(candidates), len(nearest)))
        norms = self.sample_norms
        _capped(self.gram, candidates, norms[candidates], norms, nearest, distances)
        return distances

    def start(self, seeds: np.ndarray) -> None:
        np.take(self.gram, seeds, axis=0, out=self.sums, mode="clip")
        self.member = np.full(len(self.gram), -1, np.int32)
        self.source, self.scale = np.arange(self.k), np.ones(self.k)
        self.norms = self.sample_norms[seeds]

    def nearest(self) -> np.ndarray:
        n = len(self.gram)
        labels, scores = np.empty(n, np.int32), np.full(n, np.inf)
        given = self.sums, self.source, 2 * self.scale, self.norms
        split_among_threads(_nearest, n, self.sums.size, *given, labels, scores)
        return labels

    def distances(self, labels: np.ndarray) -> np.ndarray:
        return np.maximum(self.sample_norms + self.norms[labels] - 2 * self._products(labels), 0)

    def move_to_means(self, member: np.ndarray) -> float:
        source, scale = _averaging(member, self.k)
        overlap = scale * np.bincount(member, self._products(member), self.k)
        for c in np.flatnonzero(source != np.arange(self.k)):
            products = self._products(np.full_like(member, c))
            overlap[c] = scale[c] * products[member == source[c]].sum()

        if (member != self.member).all():
            self.sums[:], self.member = 0, np.full_like(member, -1)
        move_samples(self.gram, self.sums, self.member, member)

        squared_sums = np.bincount(member, self.sums[member, self.samples], self.k)
        norms = scale**2 * squared_sums[source]
        shift = np.maximum(norms + self.norms - 2 * overlap, 0).sum()
        self.member, self.source, self.scale, self.norms = member, source, scale, norms
        return shift

    def frozen(self) -> Callable[[CentredRows], np.ndarray]:
        member, source, scale = self.member, self.source, self.scale[:, None]
        return lambda rows: rows.combined(membership(member, len(source)).T)[source] * scale

    def _products(self, centre: np.ndarray) -> np.ndarray:
        """<sample i, centre[i]> for every sample."""
        return self.scale[centre] * self.sums[self.source[centre], self.samples]


class RowCentres:
    """As vectors.

    A sample is searched again only once the centres have moved by as much as its nearest was
    ahead of the next, which cannot change a label.
    """

    def __init__(self, rows: CentredRows, sample_norms: np.ndarray, k: int) -> None:
        self.rows, self.sample_norms, self.k = rows, sample_norms, k

    def with_candidates(self, candidates: np.ndarray, nearest: np.ndarray) -> np.ndarray:
        distances, norms = np.empty((len(candidates), len(nearest))), self.sample_norms
        factor, each = (
            self.rows.device.put(self.rows[candidates].T.copy()),
            np.arange(len(candidates)),
        )

        def fill(piece: slice, block: np.ndarray) -> None:
            products = self.rows.device.get(block @ factor).T.copy()
            _capped(products, each, norms[candidates], norms[piece], nearest[piece], products)
            distances[:, piece] = products

        self.rows.each(fill, len(candidates))
        return distances

    def start(self, seeds: np.ndarray) -> None:
        n = len(self.sample_norms)
        self.vectors, self.sums = self.rows[seeds], np.zeros((self.k, self.rows.X.shape[1]))
        self.member, self.labels = np.full(n, -1, np.int32), np.zeros(n, np.int32)
        self.lead = np.zeros(n)  # at least this much nearer than any other centre

    def nearest(self) -> np.ndarray:
        self.labels = self.labels.copy()
        if len(unsure := np.flatnonzero(self.lead <= 0)):
            found = nearest_with_lead(self.rows, self.vectors, self.sample_norms, unsure)
            self.labels[unsure], self.lead[unsure] = found
        return self.labels

    def distances(self, labels: np.ndarray) -> np.ndarray:
        def squared(piece: slice, block: np.ndarray) -> np.ndarray:
            difference = block - self.vectors[labels[piece]]
            return np.einsum("ij,ij->i", difference, difference)

        return np.concatenate(CentredRows(self.rows.X, self.rows.mean).each(squared))

    def move_to_means(self, member: np.ndarray) -> float:
        move_rows(self.rows, self.sums, self.member, member)
        source, scale = _averaging(member, self.k)
        vectors = self.sums[source] * scale[:, None]
        squared = ((vectors - self.vectors) ** 2).sum(axis=1)
        self.member, self.vectors = member, vectors
        self.lead -= (np.sqrt(squared) + np.sqrt(squared.max()))[self.labels]
        return squared.sum()

    def frozen(self) -> Callable[[CentredRows], np.ndarray]:
        vectors = self.vectors
        return lambda _: vectors


@njit(cache=True, nogil=True)
def _capped(
    products: np.ndarray,
    rows: np.ndarray,
    own_norms: np.ndarray,
    norms: np.ndarray,
    nearest: np.ndarray,
    distances: np.ndarray,
) -> None:
    for trial in range(len(rows)):
        row, out, own = products[rows[trial]], distances[trial], own_norms[trial]
        for j in range(len(norms)):
            out[j] = min(nearest[j], max(own - 2 * row[j] + norms[j], 0.0))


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
