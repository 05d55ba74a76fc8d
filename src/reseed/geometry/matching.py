"""The BMU search: each sample's best matching unit, which is its nearest prototype.

Products are (n_prototypes, n_samples). On a device the search is an array expression, and on the
CPU a kernel that makes one pass.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numba import njit

from reseed.geometry.device import CPU, Array, Device
from reseed.geometry.rows import CentredRows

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
        best[unsure] = found.best
        lead[unsure] = _lead(found.score, found.second_score, own, largest, rounding)
        if not len(unsure := unsure[lead[unsure] <= 0]):
            break
    return best, lead


@njit(cache=True)
def _lead(
    score: np.ndarray, second: np.ndarray, own: np.ndarray, largest: float, rounding: float
) -> np.ndarray:
    error = rounding * (np.sqrt(own * largest) + largest)
    at_least, at_most = np.maximum(own + second - error, 0), np.maximum(own + score + error, 0)
    return np.sqrt(at_least) - np.sqrt(at_most)


@njit(cache=True, nogil=True)
def _best_two(products: np.ndarray, norms: np.ndarray) -> tuple[np.ndarray, ...]:
    """Without branches, so that it runs on many samples at once."""
    n = products.shape[1]
    best, second = np.zeros(n, np.int32), np.zeros(n, np.int32)
    lowest, next_lowest = np.full(n, np.inf, norms.dtype), np.full(n, np.inf, norms.dtype)
    for m in range(len(norms)):
        row, norm, node = products[m], norms[m], np.int32(m)
        for i in range(n):
            score = norm - (row[i] + row[i])
            first, runner_up, winner = lowest[i], next_lowest[i], best[i]
            wins, places = score < first, score < runner_up
            challenger = node if places else second[i]
            second[i] = winner if wins else challenger
            best[i] = node if wins else winner
            next_lowest[i] = first if wins else (score if places else runner_up)
            lowest[i] = score if wins else first
    return best, second, lowest, next_lowest
