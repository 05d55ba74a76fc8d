"""The coordinates in which the samples are compared, and their neighbours there."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize

from reseed.geometry import Geometry
from reseed.parallel import THREADS

LEAST_COMPONENTS, MOST_COMPONENTS = 5, 50
MOST_FLAT = 3  # dimensions in which density can be counted directly, so that shapes may bend
NEIGHBOURS = 11
BISECTIONS = 10


class Projection(NamedTuple):
    """Wide data has its leading components, and narrow data the features that vary."""

    mean: np.ndarray
    axes: np.ndarray  # (n_axes, n_features)
    n_signal: int | None  # the components above the noise; None if the axes are features

    @classmethod
    def of(cls, geometry: Geometry) -> "Projection":
        mean, varying = geometry.centred.mean, np.flatnonzero(np.ptp(geometry.X, axis=0))
        if len(varying) <= MOST_COMPONENTS:
            return cls(mean, 1.0 * (varying[:, None] == np.arange(len(mean))), None)
        n_signal = min(max(geometry.n_signal_components, LEAST_COMPONENTS), MOST_COMPONENTS)
        count = min(2 * n_signal, MOST_COMPONENTS, geometry.n_samples - 1)
        return cls(mean, geometry.leading_axes(count), n_signal)

    def views(self, scores: np.ndarray) -> list["View"]:
        """No one number of components, and no one distance, suits all data. So all get a vote."""
        if self.n_signal is None:
            return [View(scores)]
        counts = dict.fromkeys([len(self.axes), min(self.n_signal, len(self.axes))])
        return [View(own(scores[:, :count])) for count in counts for own in (np.array, normalize)]


class View:
    def __init__(self, points: np.ndarray) -> None:
        self.spread = float(np.sqrt(points.var(axis=0).sum())) or 1
        self.points = np.ascontiguousarray(points / self.spread)
        self.is_flat = points.shape[1] <= MOST_FLAT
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
