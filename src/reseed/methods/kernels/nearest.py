"""The nearest prototypes of samples. Products are (n_prototypes, n_samples).

On a device the searches are array expressions. On the CPU each has a twin that makes one pass.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numba import njit
from scipy.spatial.distance import cdist

from reseed.geometry import CentredRows, spans
from reseed.geometry.device import CPU, Array, Device

FLOAT32_RANGE = (1e-20, 1e30)  # of squared norms, within which it neither under- nor overflows


class Matches(NamedTuple):
    best: np.ndarray
    second: np.ndarray
    score: np.ndarray  # the squared distance to the best, less the sample's squared norm
    second_score: np.ndarray


def joined(pieces: Iterable[Matches]) -> Matches:
    return Matches(*map(np.concatenate, zip(*pieces, strict=True)))


def match(products: Array, norms: Array, device: Device = CPU) -> Matches:
    """From the prototypes' products with some samples, and their squared norms."""
    if device is CPU:
        return Matches(*_best_two(np.ascontiguousarray(products), norms))
    scores, samples = norms[:, None] - 2 * products, device.put(np.arange(products.shape[1]))
    best = scores.argmin(0)
    lowest = scores[best, samples]
    scores[best, samples] = np.inf
    second = scores.argmin(0)
    best, second, lowest, next_lowest = map(
        device.get, (best, second, lowest, scores[second, samples])
    )
    return Matches(best.astype(np.int32), second.astype(np.int32), lowest, next_lowest)


def match_rows(
    rows: CentredRows,
    prototypes: np.ndarray,
    some: np.ndarray | None = None,
    dtype: type = np.float64,
) -> Matches:
    """For prototypes that are centred as the rows are."""
    device, squared = rows.device, (prototypes**2).sum(axis=1)
    factor, norms = (device.put(array.astype(dtype, copy=False)) for array in (prototypes, squared))
    pieces = rows.each(lambda _, x: match(factor @ x.T, norms, device), len(squared), some, dtype)
    return joined(pieces)


def nearest_with_lead(
    rows: CentredRows, prototypes: np.ndarray, sample_norms: np.ndarray, some: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """For some rows, the nearest prototype, and at least how much nearer it is than any other.

    The CPU searches in float32, and again in float64 wherever rounding could have decided.
    """
    largest, unsure = (prototypes**2).sum(axis=1).max(), np.arange(len(some))
    best, lead = np.empty(len(some), np.int32), np.empty(len(some))
    in_range = FLOAT32_RANGE[0] < largest <= max(sample_norms.max(), largest) < FLOAT32_RANGE[1]
    for dtype in (np.float32, np.float64) if rows.device is CPU and in_range else (np.float64,):
        found, own = match_rows(rows, prototypes, some[unsure], dtype), sample_norms[some[unsure]]
        rounding = (prototypes.shape[1] + 8) * float(np.finfo(dtype).eps)
        best[unsure], lead[unsure] = (
            found.best,
            _lead(found.score, found.second_score, own, largest, rounding),
        )
        if not len(unsure := unsure[lead[unsure] <= 0]):
            break
    return best, lead


def nearest_prototypes(X: np.ndarray, prototypes: np.ndarray, device: Device = CPU) -> np.ndarray:
    """By matrix products, and by plain differences wherever their rounding could have decided."""
    rows = CentredRows(X, np.median(prototypes, axis=0).astype(np.float64), device)
    centred = prototypes - rows.mean
    found, norms = match_rows(rows, centred), (centred**2).sum(axis=1)
    extent = np.abs(found.score) + norms[found.best] + norms[found.second]
    rounding = 4 * (X.shape[1] + 8) * np.finfo(float).eps * extent
    unsure = np.flatnonzero(found.second_score - found.score <= rounding)
    for piece in spans(len(unsure), max(prototypes.shape)):
        found.best[unsure[piece]] = cdist(X[unsure[piece]], prototypes).argmin(axis=1)
    return found.best


def nearest_stretched(
    products: Array,
    norms: Array,
    sample_norms: np.ndarray,
    stretch: Array,
    old: np.ndarray,
    device: Device,
) -> tuple[np.ndarray, np.ndarray]:
    """Each sample's node and squared distance, which counts `stretch[node, old node]` times."""
    if device is CPU:
        return _nearest_stretched(np.ascontiguousarray(products), norms, sample_norms, stretch, old)
    distances = (device.put(sample_norms) + norms[:, None] - 2 * products).clip(min=0)
    distances *= stretch[:, device.put(old.astype(np.int64))]
    best = distances.argmin(0)
    lowest = distances[best, device.put(np.arange(len(old)))]
    return device.get(best).astype(np.int32), device.get(lowest)


@njit(cache=True)
def _lead(
    score: np.ndarray, second: np.ndarray, own: np.ndarray, largest: float, rounding: float
) -> np.ndarray:
    error = rounding * (np.sqrt(own * largest) + largest)
    return np.sqrt(np.maximum(own + second - error, 0)) - np.sqrt(
        np.maximum(own + score + error, 0)
    )


@njit(cache=True, nogil=True)
def _best_two(products: np.ndarray, norms: np.ndarray) -> tuple[np.ndarray, ...]:
    """Without branches, so that it runs on many samples at once."""
    n = products.shape[1]
    best, second = np.zeros(n, np.int32), np.zeros(n, np.int32)
    lowest, next_lowest = np.full(n, np.inf, norms.dtype), np.full(n, np.inf, norms.dtype)
    for m in range(len(norms)):
        row, norm, node = products[m], norms[m], np.int32(m)
        for i in range(n):
            score, first, runner_up, winner = (
                norm - (row[i] + row[i]),
                lowest[i],
                next_lowest[i],
                best[i],
            )
            wins, places = score < first, score < runner_up
            challenger = node if places else second[i]
            second[i] = winner if wins else challenger
            best[i] = node if wins else winner
            next_lowest[i] = first if wins else (score if places else runner_up)
            lowest[i] = score if wins else first
    return best, second, lowest, next_lowest


@njit(cache=True, nogil=True)
def _nearest_stretched(
    products: np.ndarray,
    norms: np.ndarray,
    sample_norms: np.ndarray,
    stretch: np.ndarray,
    old: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    best, lowest = np.zeros(len(old), np.int32), np.full(len(old), np.inf)
    for m in range(len(norms)):
        row, norm, times = products[m], norms[m], stretch[m]
        for i in range(len(old)):
            distance = sample_norms[i] + norm - 2 * row[i]
            if distance < lowest[i]:  # a stretch is 1 or more
                distance = max(distance, 0.0) * times[old[i]]
                if distance < lowest[i]:
                    best[i], lowest[i] = m, distance
    return best, lowest
