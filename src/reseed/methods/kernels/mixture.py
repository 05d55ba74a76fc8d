"""EM for a diagonal Gaussian mixture, one piece of the matrix at a time.

scikit-learn's steps hold two more copies of the matrix, and lose the variances of data that
lies far from the origin. Here each step reads the centred rows once.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import logsumexp

from reseed.geometry import CentredRows, spans

EMPTY = 10 * np.finfo(float).eps  # keeps an empty component from dividing by zero


class Mixture(NamedTuple):
    weights: np.ndarray
    means: np.ndarray
    variances: np.ndarray


def from_partition(rows: CentredRows, labels: np.ndarray, k: int, floor: float) -> Mixture:
    moments = _Moments(k, rows.X.shape[1])
    for piece, powers in _powers(rows, k):
        moments.add(1.0 * (labels[piece, None] == np.arange(k)), powers)
    return moments.mixture(floor)


def em_step(rows: CentredRows, model: Mixture, floor: float) -> tuple[Mixture, float]:
    """The next mixture, and the mean log-likelihood under this one."""
    moments, log_joint, total = _Moments(*model.means.shape), _log_joint(model), 0.0
    for _, powers in _powers(rows, len(model.weights)):
        joint = log_joint(powers)
        likelihood = logsumexp(joint, axis=1, keepdims=True)
        shares = np.exp(np.maximum(joint - likelihood, -500))  # denormals make products crawl
        moments.add(shares, powers)
        total += likelihood.sum()
    return moments.mixture(floor), total / len(rows.X)


def most_likely(rows: CentredRows, model: Mixture) -> np.ndarray:
    log_joint, pieces = _log_joint(model), _powers(rows, len(model.weights))
    return np.concatenate([log_joint(powers).argmax(axis=1) for _, powers in pieces])


class _Moments:
    def __init__(self, k: int, n_features: int) -> None:
        self.counts, self.sums = np.full(k, EMPTY), np.zeros((k, 2 * n_features))

    def add(self, shares: np.ndarray, powers: np.ndarray) -> None:
        self.counts += shares.sum(axis=0)
        self.sums += shares.T @ powers

    def mixture(self, floor: float) -> Mixture:
        means, squares = np.hsplit(self.sums / self.counts[:, None], 2)
        variances = np.maximum(squares - means**2, 0) + floor
        return Mixture(self.counts / self.counts.sum(), means, variances)


def _powers(rows: CentredRows, k: int) -> Iterator[tuple[slice, np.ndarray]]:
    """[x, x²] for each row. Log densities are linear in these, and so are the moments."""
    n_features = rows.X.shape[1]
    pieces = spans(len(rows.X), max(n_features, k), 2**20)
    buffer = np.empty((pieces[0].stop, 2 * n_features))
    for piece in pieces:
        powers = buffer[: piece.stop - piece.start]
        np.subtract(rows.X[piece], rows.mean, out=powers[:, :n_features])
        np.square(powers[:, :n_features], out=powers[:, n_features:])
        yield piece, powers


def _log_joint(model: Mixture) -> Callable[[np.ndarray], np.ndarray]:
    precisions = 1 / model.variances
    slopes = np.hstack([model.means * precisions, -precisions / 2]).T
    spread = model.means**2 * precisions + np.log(2 * np.pi * model.variances)
    offsets = np.log(model.weights) - spread.sum(axis=1) / 2
    return lambda powers: powers @ slopes + offsets
