"""The distances between all pairs of samples, in SciPy's condensed order."""

import numpy as np
from scipy.spatial.distance import pdist, squareform

from reseed.geometry.geometry import Geometry
from reseed.geometry.subset import Subset

ROUNDING = 1e-13  # relative differences below this are noise, which must not part two copies


def euclidean_distances(geometry: Geometry) -> np.ndarray:
    if not geometry.uses_gram:
        return pdist(geometry.X)
    norms = np.add.outer(geometry.squared_norms, geometry.squared_norms)
    squared = norms - 2 * geometry.gram
    squared[squared <= ROUNDING * norms] = 0
    return np.sqrt(squareform(squared, checks=False))


def correlation_distances(geometry: Geometry) -> np.ndarray:
    """One minus Pearson's r. A flat sample is at 0 from other flat ones, and at 1 from the rest."""
    if isinstance(geometry, Subset) and geometry.uses_gram:
        whole = geometry.whole
        if geometry.n_features == whole.n_features:
            known = whole.remember("correlation distances", lambda: _one_minus_r(whole.X))
            return squareform(known[np.ix_(geometry.rows, geometry.rows)], checks=False)
    return squareform(_one_minus_r(geometry.X), checks=False)


def _one_minus_r(X: np.ndarray) -> np.ndarray:
    rows, spread = X - X.mean(axis=1, dtype=np.float64, keepdims=True), np.ptp(X, axis=1)
    flat = spread == 0
    rows /= np.where(flat, np.inf, spread)[:, None]  # tiny values would underflow when squared
    rows /= np.where(flat, 1, np.linalg.norm(rows, axis=1))[:, None]
    distances = 1 - rows @ rows.T
    distances[(distances <= ROUNDING) | np.outer(flat, flat)] = 0
    return distances
