"""Synthetic inputs."""

from functools import cache

import numpy as np

from reseed.data.builtin import pancancer

SMALL, WIDE, LARGE, TALL = (100, 20), (300, 20_000), (50_000, 2000), (1_000_000, 50)


@cache
def paper_sized() -> np.ndarray:
    """10,095 x 13,634, z-scored: the matrix of `data=pancancer`."""
    return z_scored(pancancer().values)


def z_scored(X: np.ndarray) -> np.ndarray:
    X -= X.mean(axis=0, dtype=np.float64).astype(X.dtype)
    X /= X.std(axis=0, dtype=np.float64).astype(X.dtype)
    return X


def blobs(n_samples: int, n_features: int) -> np.ndarray:
    """Thirty overlapping groups of unequal size, in float32."""
    rng = np.random.default_rng(1)
    groups = rng.choice(30, n_samples, p=rng.dirichlet(np.ones(30)))
    centres = rng.normal(size=(30, n_features)) * min(1, 8 / np.sqrt(n_features))
    X = rng.standard_normal((n_samples, n_features), np.float32)
    X += centres.astype(np.float32)[groups]
    return X


def size(X: np.ndarray) -> str:
    return f"{X.shape[0]:,} x {X.shape[1]:,}"
