"""Each sample's nearest samples."""

import numpy as np
from sklearn.neighbors import NearestNeighbors

from reseed.geometry.rows import CentredRows, spans
from reseed.parallel import THREADS


def squared_distances(gram: np.ndarray, rows: slice) -> np.ndarray:
    """From these samples to all. Exactly symmetric, which keeps ties as ties."""
    norms = gram.diagonal()
    return np.maximum((norms[rows, None] + norms) - 2 * gram[rows], 0)


def neighbours_from_gram(gram: np.ndarray, count: int) -> np.ndarray:
    found = np.empty((len(gram), count), np.int32)
    for piece in spans(len(gram), len(gram)):
        distances = squared_distances(gram, piece)
        np.fill_diagonal(distances[:, piece], np.inf)
        found[piece] = np.argpartition(distances, count - 1)[:, :count]
    return found


def neighbours_from_rows(rows: CentredRows, count: int) -> np.ndarray:
    search = NearestNeighbors(n_neighbors=count, n_jobs=THREADS).fit(rows[:])
    return search.kneighbors(return_distance=False).astype(np.int32)
