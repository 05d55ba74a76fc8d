"""EM for a diagonal Gaussian mixture, straight from the matrix.

scikit-learn's steps hold two more copies of it, and lose the variances of data that lies far
from the origin. These centre each cell as they read it.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from reseed.geometry import CentredRows
from reseed.parallel import split_among_threads

EMPTY = 10 * np.finfo(float).eps  # keeps an empty component from dividing by zero
NEGLIGIBLE = 1e-40  # a share far below EMPTY; with many features nearly all are
ROWS, TILE = 64, 512  # a block of cells whose components' parameters stay in cache


class Mixture(NamedTuple):
    weights: np.ndarray
    means: np.ndarray
    variances: np.ndarray


def expect(rows: CentredRows, model: Mixture) -> tuple[np.ndarray, float]:
    """Each component's share of each sample, and the mean log-likelihood."""
    scales = model.variances**-0.5
    squared = np.zeros((len(rows.X), len(scales)))
    terms = rows.X, rows.mean, scales, model.means * scales, squared
    split_among_threads(_add_squared_distances, len(squared), rows.X.size * len(scales), *terms)
    spread = np.log(2 * np.pi * model.variances).sum(axis=1)
    likelihood = np.empty(len(squared))
    given = squared, np.log(model.weights) - spread / 2, likelihood
    split_among_threads(_turn_into_shares, len(squared), 10 * squared.size, *given)
    return squared, likelihood.mean()


def maximise(rows: CentredRows, shares: np.ndarray, floor: float) -> Mixture:
    sums = np.zeros((2, shares.shape[1], rows.X.shape[1]))
    if sums.shape[2] >= TILE:
        given = rows.X, rows.mean, shares, sums
        split_among_threads(_add_moments, sums.shape[2], rows.X.size, *given)
    else:  # with few features most shares count, and matrix products are quicker
        on_cpu = CentredRows(rows.X, rows.mean)
        sums += sum(
            on_cpu.each(lambda piece, x: np.array([shares[piece].T @ v for v in (x, x * x)]))
        )
    counts = shares.sum(axis=0) + EMPTY
    means, squares = sums / counts[:, None]
    return Mixture(counts / counts.sum(), means, np.maximum(squares - means**2, 0) + floor)


@njit(cache=True, nogil=True, fastmath=True)
def _add_squared_distances(
    part: slice,
    X: np.ndarray,
    origin: np.ndarray,
    scales: np.ndarray,
    shifts: np.ndarray,
    squared: np.ndarray,
) -> None:
    """Four samples at a time, so that each parameter that is loaded is used four times."""
    four = np.zeros((4, TILE))
    x0, x1, x2, x3 = four[0], four[1], four[2], four[3]
    for block in range(part.start, part.stop, ROWS):
        end = min(block + ROWS, part.stop)
        for left in range(0, X.shape[1], TILE):
            tile = slice(left, left + TILE)
            for first in range(block, end, 4):
                count = min(4, end - first)
                for i in range(count):
                    cells, centre, centred = X[first + i][tile], origin[tile], four[i]
                    for f in range(len(cells)):
                        centred[f] = cells[f] - centre[f]
                for c in range(len(scales)):
                    scale, shift = scales[c][tile], shifts[c][tile]
                    d0 = d1 = d2 = d3 = 0.0
                    for f in range(len(scale)):
                        d0 += (x0[f] * scale[f] - shift[f]) ** 2
                        d1 += (x1[f] * scale[f] - shift[f]) ** 2
                        d2 += (x2[f] * scale[f] - shift[f]) ** 2
                        d3 += (x3[f] * scale[f] - shift[f]) ** 2
                    for i in range(count):
                        squared[first + i, c] += (d0, d1, d2, d3)[i]


@njit(cache=True, nogil=True)
def _turn_into_shares(
    part: slice, squared: np.ndarray, offsets: np.ndarray, likelihood: np.ndarray
) -> None:
    for i in range(part.start, part.stop):
        row, highest, total = squared[i], -np.inf, 0.0
        for c in range(len(row)):
            row[c] = offsets[c] - row[c] / 2
            highest = max(highest, row[c])
        for c in range(len(row)):
            row[c] = np.exp(row[c] - highest) if row[c] - highest > np.log(NEGLIGIBLE) else 0.0
            total += row[c]
        for c in range(len(row)):
            row[c] /= total
        likelihood[i] = highest + np.log(total)


@njit(cache=True, nogil=True)
def _add_moments(
    part: slice, X: np.ndarray, origin: np.ndarray, shares: np.ndarray, sums: np.ndarray
) -> None:
    centre = origin[part]
    for i in range(len(X)):
        cells = X[i][part]
        for c in range(shares.shape[1]):
            share = shares[i, c]
            if share:
                first, second = sums[0, c][part], sums[1, c][part]
                for f in range(len(cells)):
                    x = cells[f] - centre[f]
                    first[f] += share * x
                    second[f] += share * x * x
