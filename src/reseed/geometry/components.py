"""Principal components, from whichever inner products are the cheaper to have."""

from functools import partial

import numpy as np
from scipy.linalg import eigh
from scipy.sparse.linalg import ArpackNoConvergence, LinearOperator, eigsh

from reseed.geometry.rows import CentredRows

MAX_SCATTER_FEATURES = 4096
DENSE_SOLVER_SIZE = 400
MAX_RESTARTS = 1000  # of ARPACK, whose own limit is ten for each row
NULL_VARIANCE = 1e-12  # as a share of the first component's


def principal_axes(rows: CentredRows, gram: np.ndarray | None, count: int) -> np.ndarray:
    """(count, n_features): unit vectors by falling variance; zeros past the matrix's rank."""
    n_features = rows.X.shape[1]
    axes = np.zeros((count, n_features))
    if (rows.X[0] == rows.X[-1]).all() and (rows.X.min(axis=0) == rows.X.max(axis=0)).all():
        return axes
    if gram is not None:
        values, vectors = _leading_eigenpairs(gram, count)
        found = rows.combined(vectors / np.sqrt(values))
    elif n_features <= MAX_SCATTER_FEATURES:
        found = _leading_eigenpairs(rows.scatter(), count)[1].T
    else:
        scatter = LinearOperator(
            (n_features, n_features), lambda v: rows.combined(rows.times(v)), dtype=np.float64
        )
        found = _leading_eigenpairs(scatter, count)[1].T
    # A solver's signs are arbitrary. Fixing them keeps a map the same way round on every path.
    heavy = np.abs(found) > np.abs(found).max(axis=1, keepdims=True) / 2
    signs = np.sign(found[np.arange(len(found)), heavy.argmax(axis=1)])
    axes[: len(found)] = found * signs[:, None]
    return axes


def count_above_noise(products: np.ndarray, n_samples: int, n_features: int) -> int:
    """Gavish and Donoho's threshold for noise of unknown size, given either inner products."""
    variances = eigh(products, eigvals_only=True)
    sizes = np.sqrt(variances[variances > NULL_VARIANCE * variances.max()])
    aspect = min(n_samples, n_features) / max(n_samples, n_features)
    return int((sizes > np.polyval([0.56, -0.95, 1.82, 1.43], aspect) * np.median(sizes)).sum())


def _leading_eigenpairs(
    matrix: np.ndarray | LinearOperator, count: int
) -> tuple[np.ndarray, np.ndarray]:
    size = matrix.shape[0]
    if size <= DENSE_SOLVER_SIZE:
        values, vectors = eigh(matrix, subset_by_index=(max(size - count, 0), size - 1))
    else:
        start = np.random.default_rng(0).normal(size=size)
        solve = partial(eigsh, matrix, count, v0=start, maxiter=MAX_RESTARTS)
        try:
            values, vectors = solve()
        except ArpackNoConvergence:  # the variances all but tie, so one axis is as good as the next
            values, vectors = solve(tol=1e-3)
    order = np.argsort(-values)
    order = order[values[order] > NULL_VARIANCE * values.max()]
    return values[order], vectors[:, order]
