"""The geometry of a random part of a matrix, from that of the whole."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numba import njit

from reseed.geometry.geometry import Geometry
from reseed.geometry.rows import LOPSIDED, CentredRows
from reseed.parallel import split_among_threads


class Draw(NamedTuple):
    """A share of the samples and a share of the features. A seed takes the same for any method."""

    samples: float = 1
    features: float = 1
    seed: int = 0

    def shape(self, n_samples: int, n_features: int) -> tuple[int, int]:
        return max(round(self.samples * n_samples), 2), max(round(self.features * n_features), 1)

    def indices(self, n_samples: int, n_features: int) -> tuple[np.ndarray, np.ndarray]:
        """The rows and the columns that are sampled, each in their own order."""
        whole = n_samples, n_features
        rows, columns = (
            np.sort(np.random.default_rng([self.seed, axis]).permutation(whole[axis])[:count])
            for axis, count in enumerate(self.shape(*whole))
        )
        return rows, columns

    def of_groups(self, groups: np.ndarray) -> np.ndarray:
        """The rows of that share of the groups, which are numbered from 0. One at least is left."""
        count = groups.max() + 1
        taken = np.clip(round(self.samples * count), 1, count - 1) if self.samples < 1 else count
        return np.flatnonzero(
            np.random.default_rng([self.seed, 0]).permutation(count)[groups] < taken
        )


class Subset(Geometry):
    """Its Gram matrix is a submatrix of the whole's. Its rows are copied only if a fit needs them.

    Nothing of it is cached on disk, since each seed has its own.
    """

    def __init__(self, whole: Geometry, draw: Draw, rows: np.ndarray | None = None) -> None:
        """`rows` take the place of those that the draw would pick one by one."""
        self.whole = whole
        single, self.columns = draw.indices(whole.n_samples, whole.n_features)
        self.rows = single if rows is None else rows
        self.n_samples, self.n_features = len(self.rows), len(self.columns)
        self.feature_names = None
        self.uses_gram, self._device = whole.uses_gram, whole.device
        self.seconds_spent = 0.0
        self._cache, self._known = None, {}

    @cached_property
    def X(self) -> np.ndarray:
        if self.n_features == self.whole.n_features:
            return self.whole.X[self.rows]
        return self.whole.X[np.ix_(self.rows, self.columns)]

    @property
    def gram(self) -> np.ndarray:
        return self.remember("gram", self._gram)

    @cached_property
    def leading_features(self) -> np.ndarray:
        if self.n_features == self.whole.n_features:
            return self.whole.leading_features
        return super().leading_features

    def _gram(self) -> np.ndarray:
        dropped = np.setdiff1d(np.arange(self.whole.n_features), self.columns)
        norms = self.whole.squared_norms
        has_wild_rows = norms.max() > LOPSIDED * np.median(norms)  # which `_centre` would blur
        if has_wild_rows or len(dropped) >= self.n_features or self._dominates(dropped):
            return self.centred.gram()
        size = self.n_samples
        gram, means = np.empty((size, size)), np.empty(size)
        split_among_threads(_gather, size, size**2, self.whole.gram, self.rows, gram, means)
        split_among_threads(_centre, size, size**2, gram, means, means.mean())
        if len(dropped):
            rest = self.whole.X[np.ix_(self.rows, dropped)]
            gram -= CentredRows(rest, rest.mean(axis=0, dtype=np.float64), self.device).gram()
        return gram

    def _dominates(self, features: np.ndarray) -> bool:
        """Whether subtracting these features would leave little but rounding error."""
        variance = self.whole.X[:, features].var(axis=0, dtype=np.float64).sum()
        return bool(variance > 0.99 * self.whole.squared_norms.mean())


@njit(cache=True, nogil=True)
def _gather(
    part: slice, whole: np.ndarray, rows: np.ndarray, gram: np.ndarray, means: np.ndarray
) -> None:
    for i in range(part.start, part.stop):
        source, target = whole[rows[i]], gram[i]
        for j in range(len(rows)):
            target[j] = source[np.uint64(rows[j])]
        means[i] = target.mean()


@njit(cache=True, nogil=True)
def _centre(part: slice, gram: np.ndarray, means: np.ndarray, mean: float) -> None:
    """On the mean of the samples that were taken. The result is exactly symmetric."""
    for i in range(part.start, part.stop):
        row, own = gram[i], means[i]
        for j in range(len(row)):
            row[j] -= (own + means[j]) - mean
