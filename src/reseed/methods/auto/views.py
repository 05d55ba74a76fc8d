"""Ways to measure the distance between samples, and their neighbours in each."""

from functools import cached_property

import numpy as np
from scipy.sparse import csr_array
from scipy.stats import iqr
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize

from reseed.parallel import THREADS

MOST_FLAT = 3  # dimensions in which density can be counted directly, so that shapes may bend
NEIGHBOURS = 11
BISECTIONS = 10


def views_of(scores: np.ndarray, n_signal: int | None) -> list["View"]:
    """No one distance suits all data, so several get a vote. The first is the main one."""
    if scores.shape[1] <= MOST_FLAT:
        return [View(scores)]
    if n_signal is None:
        return [View(scores), View(_without_long_tails(scores))]
    counts = dict.fromkeys([n_signal, scores.shape[1]])
    return [View(own(scores[:, :count])) for count in counts for own in (normalize, np.array)]


def dithered(points: np.ndarray, most: float = np.inf) -> np.ndarray:
    """Values that repeat, as counts and flags do, are spread halfway to the next ones.

    The steps between them are no valleys. None moves by over `most` of its feature's standard
    deviations, and the result's standard deviation is about 1.
    """
    rng, spread = np.random.default_rng(0), points / (points.std() or 1)
    for column in spread.T:
        unit = iqr(column) or column.std() or 1  # which one wild value does not set
        rounded = (column / unit).round(9) * unit
        values, own, counts = np.unique(rounded, return_inverse=True, return_counts=True)
        if len(values) > 1:
            steps = np.minimum(np.pad(np.diff(values), 1, "edge") / 2, most * column.std())
            column += rng.uniform(-steps[own], steps[own + 1]) * (counts[own] > 1)
    return spread


def _without_long_tails(features: np.ndarray) -> np.ndarray:
    """A few extreme values set a feature's scale, and so squeeze the groups among the rest."""
    low, median, high = np.percentile(features, [16, 50, 84], axis=0)
    spread = features.std(axis=0)
    tamed = np.arcsinh((features - median) / np.maximum(high - low, spread / 10))
    return (tamed - tamed.mean(axis=0)) / tamed.std(axis=0) * spread


class View:
    def __init__(self, points: np.ndarray) -> None:
        self.points = np.ascontiguousarray(points / (np.sqrt(points.var(axis=0).sum()) or 1))
        self.n_neighbours = min(NEIGHBOURS, max(4, len(points) // 8))

    @cached_property
    def _nearest(self) -> tuple[np.ndarray, np.ndarray]:
        """Enough of them that every subsample finds its own among these."""
        count = min(2 * NEIGHBOURS, len(self.points) - 1)
        return NearestNeighbors(n_neighbors=count, n_jobs=THREADS).fit(self.points).kneighbors()

    def graph(self, rows: np.ndarray) -> tuple[csr_array, np.ndarray]:
        """UMAP's fuzzy graph of these rows, and for every sample the one that stands for it."""
        distances, neighbours = self._nearest
        place = np.full(len(self.points), -1)
        place[rows] = np.arange(len(rows))
        places = place[neighbours]
        nearest = np.take_along_axis(places, (places >= 0).argmax(axis=1)[:, None], 1)[:, 0]

        own = places[rows]
        linked = (own >= 0) & ((own >= 0).cumsum(axis=1) <= self.n_neighbours)
        weights = _fuzzy(distances[rows], linked, np.log2(self.n_neighbours + 1))
        links = csr_array((weights[linked], (linked.nonzero()[0], own[linked])), (len(rows),) * 2)
        return links + links.T - links * links.T, np.where(place >= 0, place, nearest)


def _fuzzy(distances: np.ndarray, linked: np.ndarray, total: float) -> np.ndarray:
    """Weights that fall with the distance beyond the nearest, and sum to `total` in each row."""
    nearest = np.take_along_axis(distances, linked.argmax(axis=1)[:, None], 1)
    excess = np.where(linked, distances - nearest, np.inf).astype(np.float32)
    width, step = (distances[:, -1:] - nearest + 1e-12).astype(np.float32), 16.0
    for _ in range(BISECTIONS):
        too_wide = np.exp(-excess / width).sum(axis=1, keepdims=True) > total
        width, step = np.where(too_wide, width / step, width * step), step**0.5
    return np.exp(-excess / width).astype(np.float64)
