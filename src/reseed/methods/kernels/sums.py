"""Every sample's inner product with the sum of each cluster, kept up to date on a Gram matrix."""

import numpy as np
from numba import njit

from reseed.parallel import split_among_threads


def move_samples(gram: np.ndarray, sums: np.ndarray, old: np.ndarray, new: np.ndarray) -> None:
    """Update `sums`, (n_clusters, n_samples), from one membership to the next. -1 is none yet.

    Only the samples that change cluster touch it, which is why late iterations cost so little.
    """
    moved = np.flatnonzero(new != old)
    moved = moved[np.lexsort((old[moved], new[moved]))]
    split_among_threads(_move, len(gram), len(gram) * len(moved), gram, sums, moved, old, new)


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
