"""The same fits by other tools. Maps are too slow to finish, so they are scaled up from a part."""

import faiss
import fastersom
import minisom
import numpy as np
import torch
import torchsom
from sklearn import cluster

from benchmarks.measure import timed

STEPS = 20_000
TIMED_STEPS = 200
FASTERSOM_EPOCHS = 10
FAISS = "faiss: float32, a random start, 25 iterations on at most 256 samples per centre"
FASTERSOM = f"fastersom: float32, a random start, {FASTERSOM_EPOCHS} epochs"
SCALED = f"peer scaled up from {TIMED_STEPS} steps"


def minisom_map(X: np.ndarray, side: int) -> float:
    """Training alone: its PCA start and its assignment are not charged."""
    model = minisom.MiniSom(side, side, X.shape[1], sigma=side / 2, random_seed=0)
    rows = X[:TIMED_STEPS].astype(np.float64)
    return timed(model.train, rows, TIMED_STEPS) * STEPS / TIMED_STEPS


def torch_map(X: np.ndarray, side: int, dtype: str, device: str = "cpu") -> float:
    """The online rule one step at a time, updating in place. Training alone."""
    weights = torch.randn(side * side, X.shape[1], dtype=getattr(torch, dtype), device=device)
    positions = torch.cartesian_prod(torch.arange(side), torch.arange(side)).to(weights)

    def train(rows: torch.Tensor) -> None:
        for step, row in enumerate(rows):
            decay = 1 + 2 * step / STEPS
            difference = row - weights
            winner = torch.linalg.vector_norm(difference, dim=1).argmin()
            squared = ((positions - positions[winner]) ** 2).sum(dim=1)
            gains = 0.5 / decay * torch.exp(-squared / (2 * (side / 2 / decay) ** 2))
            weights.addcmul_(gains[:, None], difference)
        weights[0, 0].item()  # waits for a GPU

    rows = torch.tensor(X[:TIMED_STEPS]).to(weights)
    train(rows[:10])
    return timed(train, rows) * STEPS / TIMED_STEPS


def kmeans(X: np.ndarray, k: int, seed: int = 1000) -> tuple[float, np.ndarray]:
    model = cluster.KMeans(k, n_init=1, random_state=seed)
    return timed(model.fit, X), model.labels_


def faiss_kmeans(X: np.ndarray, k: int, seed: int = 1000, *, assign: bool = False) -> float:
    model = faiss.Kmeans(X.shape[1], k, seed=seed, min_points_per_centroid=1)
    rows = X.astype(np.float32, copy=False)
    return timed(model.train, rows) + (timed(model.assign, rows) if assign else 0)


def fastersom_map(X: np.ndarray, side: int, seed: int = 1000) -> float:
    """Training and assignment, at its defaults."""
    model = fastersom.SOM(side, side, FASTERSOM_EPOCHS, random_state=seed, device="cpu")
    return timed(model.fit, X.astype(np.float32, copy=False))


def torchsom_map(X: np.ndarray, side: int, batch: int = 64) -> float:
    """Its ten epochs, scaled up from two batches. Its default batch of 5 is slower still."""
    model = torchsom.SOM(side, side, X.shape[1], epochs=1, batch_size=batch, device="cpu")
    rows = torch.tensor(X[: 2 * batch], dtype=torch.float32)
    return timed(model.fit, rows, False) * 10 * len(X) / len(rows)
