"""Two ways to hold a map's prototypes, both centred, with the same operations on each."""

from typing import Protocol

import numpy as np
from numba import njit

from reseed.geometry import Geometry, spans
from reseed.methods.kernels.nearest import Matches, joined, match, match_rows
from reseed.parallel import map_among_threads

FORGOTTEN = 1e-12  # a sample with no larger share in any prototype is dropped
FLUSHED = 1e-30  # smaller numbers become 0, because denormals make matrix products crawl


class Prototypes(Protocol):
    """What a finished map needs of its prototypes."""

    def survey(self) -> tuple[Matches, np.ndarray]:
        """Every sample's two nearest prototypes, and the prototypes' own Gram matrix."""

    def vectors(self, features: np.ndarray | None = None) -> np.ndarray:
        """(n_nodes, n_features): the prototypes in the data's own coordinates."""


class Codebook(Prototypes, Protocol):
    """And what online training needs."""

    def products(self, batch: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The batch's inner products with the prototypes, and with itself."""

    def absorb(self, batch: np.ndarray, gains: np.ndarray, keep: np.ndarray) -> None:
        """Set prototype m to keep[m] times itself plus gains[:, m] @ X[batch]."""


class ExplicitCodebook:
    """Prototypes as vectors. A step costs n_nodes x n_features."""

    def __init__(self, geometry: Geometry, weights: np.ndarray) -> None:
        self.rows, self.put, self.get = geometry.centred, geometry.device.put, geometry.device.get
        self.columns = self.put(weights.T.copy())  # a prototype in each: long rows are quicker

    def products(self, batch: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        self._batch = self.rows.block(batch)
        return self.get(self._batch @ self.columns), self.get(self._batch @ self._batch.T)

    def absorb(self, batch: np.ndarray, gains: np.ndarray, keep: np.ndarray) -> None:
        self.columns *= self.put(keep)
        self.columns += self._batch.T @ self.put(gains)

    def survey(self) -> tuple[Matches, np.ndarray]:
        inner_products = self.get(self.columns.T @ self.columns)
        return match_rows(self.rows, self.get(self.columns).T), inner_products

    def vectors(self, features: np.ndarray | None = None) -> np.ndarray:
        chosen = slice(None) if features is None else features
        return np.add(self.get(self.columns)[chosen].T, self.rows.mean[chosen], order="C")


class SpanCodebook:
    """Prototypes as combinations of samples. A step costs n_nodes x the samples remembered.

    Each step shrinks the share of all earlier ones, so only the last 1,500 or so count,
    however many samples and features there are.
    """

    def __init__(self, geometry: Geometry, coefficients: np.ndarray) -> None:
        self.rows, self.gram = geometry.centred, geometry.gram
        self._shares, self._samples = coefficients, np.arange(len(coefficients))
        self._count = len(coefficients)

    @property
    def shares(self) -> np.ndarray:
        return self._shares[: self._count]

    @property
    def samples(self) -> np.ndarray:
        return self._samples[: self._count]

    def products(self, batch: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        remembered, inner = _gather(self.gram, batch, self.samples)
        return remembered @ self.shares, inner

    def absorb(self, batch: np.ndarray, gains: np.ndarray, keep: np.ndarray) -> None:
        self._count = _absorb(self._shares, self._samples, self._count, batch, gains, keep)

    def survey(self) -> tuple[Matches, np.ndarray]:
        shares, pieces = self.shares.T, spans(len(self.gram), self._count, 2**19)
        products = map_among_threads(lambda piece: shares @ self.gram[self.samples, piece], pieces)
        inner_products = np.hstack(products)[:, self.samples] @ self.shares
        norms = inner_products.diagonal().copy()
        return joined(match(piece, norms) for piece in products), inner_products

    def vectors(self, features: np.ndarray | None = None) -> np.ndarray:
        rows = self.rows if features is None else self.rows.narrowed(features)
        return rows.mean + rows.combined(self.shares, self.samples)


@njit(cache=True)
def _gather(
    gram: np.ndarray, batch: np.ndarray, samples: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    remembered = np.empty((len(batch), len(samples)))
    inner = np.empty((len(batch), len(batch)))
    for t in range(len(batch)):
        row = gram[batch[t]]
        for j in range(len(samples)):
            remembered[t, j] = row[np.uint64(samples[j])]
        for s in range(t + 1):  # steps look only backwards
            inner[t, s] = row[np.uint64(batch[s])]
    return remembered, inner


@njit(cache=True, fastmath=True)
def _absorb(
    shares: np.ndarray,
    samples: np.ndarray,
    count: int,
    batch: np.ndarray,
    gains: np.ndarray,
    keep: np.ndarray,
) -> int:
    """Shrink the old shares, close the gaps that forgotten samples leave, add the batch."""
    slot = np.full(len(shares), -1, np.int32)
    kept = 0
    shrunk = np.empty(len(keep))
    for old in range(count):
        source, target, alive = shares[old], shares[kept], 0
        for m in range(len(keep)):
            share = source[m] * keep[m]
            shrunk[m] = share if abs(share) > FLUSHED else 0.0
            alive += abs(share) > FORGOTTEN
        if alive:
            for m in range(len(keep)):
                target[m] = shrunk[m]
            samples[kept], slot[samples[old]] = samples[old], kept
            kept += 1
    for t, sample in enumerate(batch):
        if slot[sample] < 0:
            shares[kept], samples[kept], slot[sample] = 0.0, sample, kept
            kept += 1
        target = shares[slot[sample]]
        for m in range(len(keep)):
            target[m] += gains[t, m]
    return kept
