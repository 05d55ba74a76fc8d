"""Prototypes that move a few samples at a time, as vectors or as combinations of samples."""

from typing import Protocol

import numpy as np
from numba import njit

from reseed.geometry.device import CPU
from reseed.geometry.geometry import Geometry
from reseed.geometry.matching import Matches, joined, match, match_rows
from reseed.geometry.rows import spans
from reseed.parallel import map_among_threads

FORGOTTEN = 1e-12  # a sample with no larger share in any prototype is dropped
FLUSHED = 1e-30  # smaller numbers become 0, because denormals make matrix products crawl
REMEMBERED_SAMPLES = 1_500
SHORT_BLOCK, LONG_BLOCK = 32, 128


def planar_codebook(geometry: Geometry, plane: np.ndarray) -> "Codebook":
    """Prototypes at these coordinates along the two principal axes, in the cheaper form."""
    remembered = min(geometry.n_samples, REMEMBERED_SAMPLES)
    if not geometry.uses_gram or 3 * geometry.n_features / geometry.device.speedup < remembered:
        return RowCodebook(geometry, plane @ geometry.principal_axes)
    scores = geometry.principal_scores
    variances = (scores**2).sum(axis=0)
    axes = scores / np.where(variances > 0, variances, 1)  # as combinations of the samples
    return GramCodebook(geometry, axes @ plane.T)


class Prototypes(Protocol):
    """What a finished map needs of its prototypes."""

    def search_bmus(self) -> tuple[Matches, np.ndarray]:
        """Every sample's two nearest prototypes, and the prototypes' own Gram matrix."""

    def vectors(self, features: np.ndarray | None = None) -> np.ndarray:
        """(n_nodes, n_features): the prototypes in the data's own coordinates."""


class Codebook(Prototypes, Protocol):
    """And what online training needs."""

    block: int  # the size of batch that suits it

    def products(self, batch: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The batch's inner products with the prototypes, and with itself."""

    def absorb(self, batch: np.ndarray, gains: np.ndarray, keep: np.ndarray) -> None:
        """Set prototype m to keep[m] times itself plus gains[:, m] @ X[batch]."""


class RowCodebook:
    """Centred prototypes as vectors. A step costs n_nodes x n_features."""

    def __init__(self, geometry: Geometry, weights: np.ndarray) -> None:
        self.rows, self.put, self.get = geometry.centred, geometry.device.put, geometry.device.get
        self.columns = self.put(weights.T.copy())  # a prototype in each: long rows are quicker
        is_narrow = geometry.n_features < 200 and geometry.device is CPU
        self.block = SHORT_BLOCK if is_narrow else LONG_BLOCK

    def products(self, batch: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        self._batch = self.rows.block(batch)
        return self.get(self._batch @ self.columns), self.get(self._batch @ self._batch.T)

    def absorb(self, batch: np.ndarray, gains: np.ndarray, keep: np.ndarray) -> None:
        self.columns *= self.put(keep)
        self.columns += self._batch.T @ self.put(gains)

    def search_bmus(self) -> tuple[Matches, np.ndarray]:
        inner_products = self.get(self.columns.T @ self.columns)
        return match_rows(self.rows, self.get(self.columns).T), inner_products

    def vectors(self, features: np.ndarray | None = None) -> np.ndarray:
        chosen = slice(None) if features is None else features
        return np.add(self.get(self.columns)[chosen].T, self.rows.mean[chosen], order="C")


class GramCodebook:
    """Prototypes as combinations of samples. A step costs n_nodes x the samples remembered.

    Each step shrinks the share of all earlier ones, so only the last 1,500 or so count,
    however many samples and features there are.
    """

    block = LONG_BLOCK

    def __init__(self, geometry: Geometry, coefficients: np.ndarray) -> None:
        self.rows, self.gram = geometry.centred, geometry.gram
        self.shares, self.samples = coefficients, np.arange(len(coefficients))
        self._room = self.shares, self.samples  # for all samples; those remembered come first

    def products(self, batch: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        remembered, inner = _gather(self.gram, batch, self.samples)
        return remembered @ self.shares, inner

    def absorb(self, batch: np.ndarray, gains: np.ndarray, keep: np.ndarray) -> None:
        count = _absorb(*self._room, len(self.samples), batch, gains, keep)
        self.shares, self.samples = (whole[:count] for whole in self._room)

    def search_bmus(self) -> tuple[Matches, np.ndarray]:
        shares, pieces = self.shares.T, spans(len(self.gram), len(self.samples), 2**19)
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
