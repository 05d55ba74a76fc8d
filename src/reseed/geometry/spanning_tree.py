"""The spanning tree of mutual reachability, in memory that grows only with N."""

import numpy as np
from numba import njit

from reseed.geometry.geometry import Geometry
from reseed.geometry.neighbours import squared_distances
from reseed.geometry.rows import spans


def reachability_tree(geometry: Geometry, min_samples: int) -> np.ndarray | None:
    """(n_samples - 1, 3): each edge's two samples and their mutual reachability distance.

    None if the geometry has only the rows, with which it cannot improve on a library's search.
    """
    if not geometry.uses_gram:
        return None
    gram, cores = geometry.gram, np.empty(geometry.n_samples)
    for piece in spans(len(gram), len(gram)):
        cores[piece] = np.partition(squared_distances(gram, piece), min_samples)[:, min_samples]
    return _prim(gram, gram.diagonal().copy(), cores)


@njit(cache=True)
def _prim(gram: np.ndarray, norms: np.ndarray, cores: np.ndarray) -> np.ndarray:
    """On squared distances. Ties are many, and fall as they do in the hdbscan library."""
    n = len(gram)
    edges = np.empty((n - 1, 3))
    reach, source, outside = np.full(n, np.inf), np.zeros(n, np.int64), np.ones(n, np.bool_)
    newest = 0
    for step in range(n - 1):
        outside[newest] = False
        row, nearest, lowest = gram[newest], 0, np.inf
        for j in range(n):
            if outside[j]:
                distance = max((norms[newest] + norms[j]) - 2 * row[j], cores[newest], cores[j])
                if distance < reach[j]:
                    reach[j], source[j] = distance, newest
                if reach[j] < lowest:
                    nearest, lowest = j, reach[j]
        edges[step, 0], edges[step, 1], edges[step, 2] = source[nearest], nearest, np.sqrt(lowest)
        newest = nearest
    return edges
