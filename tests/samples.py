"""Small synthetic matrices for the tests."""

import numpy as np


def blobs(n_samples, n_features, n_groups=5, spread=1.0, seed=0):
    """Overlapping groups of unequal size, away from the origin, and each row's group."""
    rng = np.random.default_rng(seed)
    share = 0.6 ** np.arange(n_groups)
    groups = rng.choice(n_groups, n_samples, p=share / share.sum())
    centres = rng.normal(size=(n_groups, n_features))
    return 3 + centres[groups] + spread * rng.normal(size=(n_samples, n_features)), groups


def same_partition(a, b):
    return len(set(zip(a, b, strict=True))) == len(set(a)) == len(set(b))
