"""Parting samples into folds for cross-validation."""

import numpy as np

from reseed.metrics.confounding import enrichment

FOLDS = 5


def folds(strata: np.ndarray, groups: np.ndarray | None = None) -> np.ndarray:
    """Each sample's fold. Every stratum is spread evenly over them, and no group is parted."""
    if groups is not None:
        _, groups = np.unique(groups, return_inverse=True)
        return folds(enrichment(groups, strata - strata.min()).level)[groups]
    shuffled = np.random.default_rng(0).permutation(len(strata))
    return np.argsort(shuffled[np.argsort(strata[shuffled], kind="stable")]) % FOLDS
