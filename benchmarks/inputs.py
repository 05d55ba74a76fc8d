"""Synthetic inputs."""

from functools import cache

import numpy as np

from reseed.data.builtin import pancancer


@cache
def paper_sized() -> np.ndarray:
    """10,095 x 13,634, z-scored: the matrix of `data=pancancer`."""
    return z_scored(pancancer().values)


def z_scored(X: np.ndarray) -> np.ndarray:
    X -= X.mean(axis=0, dtype=np.float64).astype(X.dtype)
    X /= X.std(axis=0, dtype=np.float64).astype(X.dtype)
    return X


def blobs(n_samples: int, n_features: int) -> np.ndarray:
    """Thirty overlapping groups of unequal size."""
    rng = np.random.default_rng(1)
    groups = rng.choice(30, n_samples, p=rng.dirichlet(np.ones(30)))
    centres = rng.normal(size=(30, n_features)) * min(1, 8 / np.sqrt(n_features))
    return centres[groups] + rng.normal(size=(n_samples, n_features))
