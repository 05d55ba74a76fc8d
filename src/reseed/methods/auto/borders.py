"""What lies between two groups of samples: how far apart they are, and whether a valley is."""

from typing import NamedTuple

import numpy as np
from numba import njit
from scipy.spatial import KDTree

FOLDS = 3
MOST_COMPARED = 2_000  # samples of each side
BANDWIDTH = 0.1  # of the density along the line, as a share of the way from one side to the other
CLEAN = 40  # spreads apart: more is no cleaner, and only says that a side has none
DISC_COUNTS = (3, 6, 12, 24, 48, 96)


class Border(NamedTuple):
    """Measured on the line that best parts the two sides."""

    d_prime: float  # the distance between their medians, in the spread of the larger side
    valley: float  # √peak - √valley, of the counts; its standard error is about 0.6
    floor: float  # the valley's height, as a share of the lower peak's


def border(smaller: np.ndarray, larger: np.ndarray) -> Border:
    """The rows must be in a random order."""
    return Border(*_profile(*_along_the_line(smaller[:MOST_COMPARED], larger[:MOST_COMPARED])))


def separation(smaller: np.ndarray, larger: np.ndarray) -> float:
    """High if the sides are distinct, and differ by much for data whose total variance is 1."""
    distance = _distance(smaller[:MOST_COMPARED], larger[:MOST_COMPARED])
    return min(border(smaller, larger).d_prime, CLEAN) * distance**0.5


def gap(smaller: np.ndarray, larger: np.ndarray) -> float:
    """In few dimensions. A straight valley counts for only so much, since a ring shows them too."""
    return dip(smaller, larger) + 0.6 * min(border(smaller, larger).valley, 1.4)


def dip(smaller: np.ndarray, larger: np.ndarray) -> float:
    """√inside - √between, of the samples in discs. In few dimensions it follows any shape."""
    counts = [count for count in DISC_COUNTS if count <= max(len(smaller) / 2, DISC_COUNTS[0])]
    both = KDTree(np.vstack([smaller, larger]))
    gaps, partners = KDTree(larger).query(smaller)
    closest = np.argsort(gaps, kind="stable")[: max(3, int(len(smaller) ** 0.5))]
    between = (smaller[closest] + larger[partners[closest]]) / 2
    reach = (both.query(side[:200], np.add(counts, 1))[0] for side in (smaller, larger))
    dense, sparse = np.sort([np.quantile(own, 0.25, axis=0) for own in reach], axis=0)
    radii = sparse**0.6 * dense**0.4  # the sparse side's discs would reach deep into the other
    found = [both.query_ball_point(between, radius, return_length=True).mean() for radius in radii]
    return float((np.sqrt(counts) - np.sqrt(found)).max())


@njit(cache=True, nogil=True)
def _distance(a: np.ndarray, b: np.ndarray) -> float:
    """Between the means, less what chance puts between the means of so few samples."""
    mean_a, mean_b = a.sum(axis=0) / len(a), b.sum(axis=0) / len(b)
    squared = ((mean_a - mean_b) ** 2).sum()
    by_chance = ((a - mean_a) ** 2).sum() / len(a) ** 2 + ((b - mean_b) ** 2).sum() / len(b) ** 2
    return max(squared - by_chance, squared / 100) ** 0.5


@njit(cache=True, nogil=True)
def _along_the_line(a: np.ndarray, b: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Fisher's discriminant, shrunk and cross-validated: else any two sets would look apart."""
    width = a.shape[1]
    share_of_a = len(a) ** 0.5 / (len(a) ** 0.5 + len(b) ** 0.5)
    shrinkage = width / (width + 2 * min(len(a), len(b)))
    (means_a, spreads_a), (means_b, spreads_b) = _without_each_fold(a), _without_each_fold(b)
    on_a, on_b = np.empty(len(a)), np.empty(len(b))
    for fold in range(FOLDS):
        within = share_of_a * spreads_a[fold] + (1 - share_of_a) * spreads_b[fold]
        ridge = shrinkage * abs(np.trace(within)) / width + 1e-12
        shift = means_b[fold] - means_a[fold]
        line = np.linalg.solve((1 - shrinkage) * within + ridge * np.eye(width), shift)
        line /= line @ shift + 1e-100
        on_a[fold::FOLDS] = (a[fold::FOLDS] - means_a[fold]) @ line
        on_b[fold::FOLDS] = (b[fold::FOLDS] - means_a[fold]) @ line
    return on_a, on_b


@njit(cache=True, nogil=True)
def _without_each_fold(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The means and the covariances."""
    centre, width = rows.sum(axis=0) / len(rows), rows.shape[1]
    means, products = np.empty((FOLDS, width)), np.empty((FOLDS, width, width))
    for fold in range(FOLDS):
        own = rows[fold::FOLDS] - centre
        means[fold], products[fold] = own.sum(axis=0), own.T @ own
    total = products.sum(axis=0)
    for fold in range(FOLDS):
        others = len(rows) - len(rows[fold::FOLDS])
        means[fold] /= -others
        products[fold] = (total - products[fold]) / others - np.outer(means[fold], means[fold])
    return means + centre, products


@njit(cache=True, nogil=True)
def _profile(on_a: np.ndarray, on_b: np.ndarray) -> tuple[float, float, float]:
    marks = np.array([16.0, 50, 84])  # a Gaussian's median, and a standard deviation each way
    a, b = np.percentile(on_a, marks), np.percentile(on_b, marks)
    shift, spread = b[1] - a[1], (b[2] - b[0]) / 2
    if not shift > 0:
        return 0.0, 0.0, 1.0
    places, grid = (np.concatenate((on_a, on_b)) - a[1]) / shift, np.linspace(-0.25, 1.25, 31)
    density = np.full(len(grid), 0.3)  # so that an empty valley is no proof by itself
    for place in places:
        first = np.searchsorted(grid, place - 4 * BANDWIDTH)
        for index in range(first, np.searchsorted(grid, place + 4 * BANDWIDTH)):
            density[index] += np.exp(-(((place - grid[index]) / BANDWIDTH) ** 2) / 2)
    valley, floor = 0.0, 1.0
    for index, low in enumerate(density):
        peak = min(density[: index + 1].max(), density[index:].max())
        if low / peak < floor:
            valley, floor = peak**0.5 - low**0.5, low / peak
    return shift / (spread + 1e-12), valley, floor
