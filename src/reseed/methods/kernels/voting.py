"""One partition from many. `votes` is (n_samples, n_runs), a label from each run."""

import numpy as np
from numba import njit
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from reseed.coassignment import by_coassignment

SUPPORTED = 0.5  # the Jaccard index below which a cluster is commonly called dissolved


def cut_at_count(votes: np.ndarray, k: int) -> np.ndarray:
    merges = linkage(_disagreement(votes), "average")
    # Heights tie, so the cut counts merges. It never parts samples that no fit has parted.
    k = min(k, int(np.count_nonzero(merges[:, 2])) + 1)
    merges[:, 2] = np.arange(len(merges))
    return fcluster(merges, len(votes) - k - 0.5, "distance") - 1


def merge_by_majority(ballots: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Average linkage while most runs agree. Each distinct ballot stands for `sizes` samples."""
    agreement = 1 - squareform(_disagreement(ballots, np.float32))
    groups = _merge_above(agreement, sizes.astype(np.float64), 0.5)
    return np.unique(groups, return_inverse=True)[1]


def dissolve_unsupported(votes: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Merge away each group that the runs do not themselves find, least supported first.

    Samples on a border follow now one side and now the other, and so agree with neither. They
    would remain as a sliver that no run has. Support is the mean best Jaccard index with a run's
    clusters; a sliver joins the group with which its samples most often share a cluster.
    """
    clusters = np.column_stack([np.unique(run, return_inverse=True)[1] for run in votes.T])
    starts = np.cumsum([0, *clusters.max(axis=0) + 1])
    table = np.zeros((groups.max() + 1, starts[-1]), np.float32)
    np.add.at(table, (groups[:, None], clusters + starts[:-1]), 1)
    cluster_sizes, sizes = table.sum(axis=0), np.bincount(groups)

    def support(group: int) -> float:
        jaccard = table[group] / (sizes[group] + cluster_sizes - table[group])
        return np.maximum.reduceat(jaccard, starts[:-1]).mean()

    supports = np.array([support(group) for group in range(len(sizes))])
    while supports[weak := int(supports.argmin())] < SUPPORTED:
        shared = np.flatnonzero(table[weak])
        agreement = table[:, shared] @ table[weak, shared] / sizes
        agreement[weak], supports[weak] = 0, np.inf
        if agreement.any():
            into = int(agreement.argmax())
            table[into], table[weak] = table[into] + table[weak], 0
            sizes[into] += sizes[weak]
            groups, supports[into] = np.where(groups == weak, into, groups), support(into)
    return np.unique(groups, return_inverse=True)[1]


def _disagreement(votes: np.ndarray, dtype: type = np.float64) -> np.ndarray:
    """For each pair of samples, the share of the runs that part them."""
    n_runs = votes.shape[1]
    return by_coassignment(votes, (1 - np.arange(n_runs + 1) / n_runs).astype(dtype))


@njit(cache=True)
def _merge_above(agreement: np.ndarray, sizes: np.ndarray, least: float) -> np.ndarray:
    """By the nearest-neighbour chain. SciPy's linkage takes no weights."""
    n = len(sizes)
    groups, open_ = np.arange(n), np.ones(n, np.bool_)
    for first in range(n):
        chain = [first]
        while open_[first]:
            if not chain:
                chain.append(first)
            a = chain[-1]
            b = chain[-2] if len(chain) > 1 else -1  # on a tie, go back: the chain must end
            best = agreement[a, b] if b >= 0 else least
            for other in range(n):
                if open_[other] and other != a and agreement[a, other] > best:
                    b, best = other, agreement[a, other]
            if b < 0:
                open_[a] = False
            elif len(chain) > 1 and b == chain[-2]:
                a, b = min(chain.pop(), chain.pop()), max(a, b)
                share = sizes[b] / (sizes[a] + sizes[b])
                for other in range(n):
                    agreement[a, other] += share * (agreement[b, other] - agreement[a, other])
                    agreement[other, a] = agreement[a, other]
                    groups[other] = a if groups[other] == b else groups[other]
                sizes[a], open_[b] = sizes[a] + sizes[b], False
            else:
                chain.append(b)
    return groups
