"""The sum of each cluster, kept up to date: as a vector, or as its products with every sample.

Only the samples that change cluster touch it, which is why late iterations cost so little.
"""

import numpy as np
from numba import njit
from scipy.sparse import csr_array

from reseed.geometry import CentredRows
from reseed.parallel import split_among_threads


def move_samples(gram: np.ndarray, sums: np.ndarray, old: np.ndarray, new: np.ndarray) -> None:
    """Update `sums`, (n_clusters, n_samples), from one membership to the next. -1 is none yet."""
    moved = np.flatnonzero(new != old)
    moved = moved[np.lexsort((old[moved], new[moved]))]
    split_among_threads(_move, len(gram), len(gram) * len(moved), gram, sums, moved, old, new)


def move_rows(rows: CentredRows, sums: np.ndarray, old: np.ndarray, new: np.ndarray) -> None:
    """The same for `sums` of (n_clusters, n_features)."""
    moved = np.flatnonzero(new != old)
    gained, lost = (membership(member[moved], len(sums)) for member in (new, old))
    sums += rows.combined((gained - lost).T, moved)


def membership(member: np.ndarray, n_clusters: int) -> csr_array:
    """(n_clusters, n_samples): 1 where the sample is in the cluster."""
    placed = np.flatnonzero(member >= 0)
    return csr_array((np.ones(len(placed)), (member[placed], placed)), (n_clusters, len(member)))


@njit(cache=True)
def by_cluster(sums: np.ndarray, member: np.ndarray) -> np.ndarray:
    """(n_clusters, n_clusters): from the sums' products with the samples, those with each other."""
    inner_products = np.zeros((len(sums), len(sums)))
    for c in range(len(sums)):
        row, target = sums[c], inner_products[c]
        for i, cluster in enumerate(member):
            if cluster >= 0:
                target[cluster] += row[i]
    return inner_products


@njit(cache=True, nogil=True)
def _move(
    columns: slice,
    gram: np.ndarray,
    sums: np.ndarray,
    moved: np.ndarray,
    old: np.ndarray,
    new: np.ndarray,
) -> None:
    """Threads split the columns, so that no sum depends on how many threads there are."""
    done, width = 0, columns.stop - columns.start
    summed = np.empty(width)
    while done < len(moved):
        i, last = moved[done], moved[min(done + 3, len(moved) - 1)]
        row = gram[i][columns]
        if done + 3 < len(moved) and old[i] == old[last] and new[i] == new[last]:
            # Memory is the limit, and it serves four rows at once faster than one by one.
            b, c, d = (
                gram[moved[done + 1]][columns],
                gram[moved[done + 2]][columns],
                gram[last][columns],
            )
            for j in range(width):
                summed[j] = (row[j] + b[j]) + (c[j] + d[j])
            _transfer(summed, sums, columns, old[i], new[i])
            done += 4
        else:
            _transfer(row, sums, columns, old[i], new[i])
            done += 1


@njit(cache=True, inline="always")
def _transfer(row: np.ndarray, sums: np.ndarray, columns: slice, old: int, new: int) -> None:
    gaining = sums[new][columns]
    if old < 0:
        for j in range(len(row)):
            gaining[j] += row[j]
    else:
        losing = sums[old][columns]
        for j in range(len(row)):
            gaining[j] += row[j]
            losing[j] -= row[j]
