"""Data without clusters that has a cohort's covariance, and a test against it."""

from collections.abc import Iterator

import numpy as np
from scipy.linalg import helmert
from scipy.stats import ortho_group

LEAST_SPREAD = 0.02  # of the nulls' scores; nulls that all agree must not make any lead endless


def rotations(X: np.ndarray, count: int) -> Iterator[np.ndarray]:
    """Random mixtures of the samples, each with exactly the mean and the covariance of `X`.

    If the samples come from one Gaussian, `X` is as likely as any of these (Langsrud 2005,
    "Rotation tests"). Drawing from the estimated covariance would add its sampling error again.
    """
    mean, contrasts = X.mean(axis=0, dtype=np.float64), helmert(len(X))
    deviations, rng = contrasts @ (X - mean), np.random.default_rng(0)
    for _ in range(count):
        yield mean + contrasts.T @ ortho_group.rvs(len(deviations), random_state=rng) @ deviations


def p_values(scores: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """For each test, the share of the data sets whose best lead in any test is as large.

    Both are (1 + n_nulls, n_tests), with the data first. A high score is good, and has no lead
    unless it `counts`. Data and nulls are treated alike, so p holds however many tests there are
    (Westfall and Young's max-T).
    """
    leads = np.empty(scores.shape)
    for index, own in enumerate(scores):
        others = np.delete(scores, index, axis=0)
        leads[index] = (own - others.mean(axis=0)) / np.maximum(others.std(axis=0), LEAST_SPREAD)
    leads[~counts] = -np.inf
    return (leads.max(axis=1, keepdims=True) >= leads[0]).mean(axis=0)
