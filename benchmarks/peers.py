"""The same fits by other tools. Maps are too slow to finish, so they are scaled up from a part."""

import minisom
import numpy as np
import torch
from sklearn import cluster

from benchmarks.measure import timed

STEPS = 20_000
TIMED_STEPS = 200
SCALED = f"peer scaled up from {TIMED_STEPS} steps"


def minisom_map(X: np.ndarray, side: int) -> float:
    """Training alone: its PCA start and its assignment are not charged."""
    model = minisom.MiniSom(side, side, X.shape[1], sigma=side / 2, random_seed=0)
    rows = X[:TIMED_STEPS].astype(np.float64)
    return timed(model.train, rows, TIMED_STEPS) * STEPS / TIMED_STEPS


def torch_map(X: np.ndarray, side: int, dtype: str) -> float:
    """The online rule one step at a time, updating in place. Training alone."""
    torch.set_default_dtype(getattr(torch, dtype))
    weights = torch.randn(side * side, X.shape[1])
    positions = torch.cartesian_prod(torch.arange(side + 0.0), torch.arange(side + 0.0))

    def train(rows: torch.Tensor) -> None:
        for step, row in enumerate(rows):
            decay = 1 + 2 * step / STEPS
            difference = row - weights
            winner = torch.linalg.vector_norm(difference, dim=1).argmin()
            squared = ((positions - positions[winner]) ** 2).sum(dim=1)
            gains = 0.5 / decay * torch.exp(-squared / (2 * (side / 2 / decay) ** 2))
            weights.addcmul_(gains[:, None], difference)

    rows = torch.tensor(X[:TIMED_STEPS], dtype=weights.dtype)
    train(rows[:10])
    return timed(train, rows) * STEPS / TIMED_STEPS


def kmeans(X: np.ndarray, k: int, seed: int = 1000) -> tuple[float, np.ndarray]:
    model = cluster.KMeans(k, n_init=1, random_state=seed)
    return timed(model.fit, X), model.labels_
