"""Joining the pieces of a partition between which the samples do not thin out."""

from itertools import combinations

import numpy as np
from scipy.sparse.csgraph import connected_components

from reseed.methods.kernels.neighbourhood import leave_one_out_factor

STATIONS = np.linspace(0, 1, 9)  # from the middle of one piece to that of the other
WINDOW = 1 / 3
LEAST_PIECE = 4
DEEP = 0.5  # of the lower end's density
SURE = 2.5  # standard errors, which make a shallower valley one too


def joined_pieces(piece: np.ndarray, squared: np.ndarray) -> np.ndarray:
    """Each piece's group. `squared` holds the samples' squared distances to the pieces' means."""
    count = squared.shape[1]
    members = [np.flatnonzero(piece == own) for own in range(count)]
    sizes, touching = np.bincount(piece, minlength=count), np.zeros((count, count), bool)
    solid = sizes >= min(LEAST_PIECE, sizes.max())
    for stray in np.flatnonzero(~solid):  # too few to show a valley, or to bridge one
        distances = np.where(solid, squared[members[stray]].sum(axis=0), np.inf)
        touching[stray, distances.argmin()] = True
    for a, b in combinations(range(count), 2):
        if solid[a] and solid[b]:
            # Against its own mean as it would be without it, or wide data would always part.
            near, far = (
                squared[members[own], own] * leave_one_out_factor(1 / sizes[own])
                - squared[members[own], other]
                for own, other in ((a, b), (b, a))
            )
            touching[a, b] = not _has_valley(near, -far)
    return connected_components(touching, directed=False)[1].astype(np.int32)


def _has_valley(first: np.ndarray, second: np.ndarray) -> bool:
    """For two pieces' positions along the line from the first to the second."""
    start, end = np.median(first), np.median(second)
    if end <= start:
        return False
    along = np.sort(np.concatenate([first, second]) - start) / (end - start)
    counts = along.searchsorted(STATIONS + WINDOW / 2) - along.searchsorted(STATIONS - WINDOW / 2)
    floor, rim = counts[2:-2].min(), max(min(counts[0], counts[-1]), 1)
    return floor <= DEEP * rim or rim - floor >= SURE * np.sqrt(rim + floor)
