"""One clustering from many. `votes` is (n_runs, n_samples), with each run's clusters."""

import numpy as np
from numba import njit
from scipy.sparse import csr_array

LEAST_SIZE = 5
MOST_PATTERNS = 1_500  # the commonest are linked pair by pair, and the others follow them


def consensus(votes: np.ndarray) -> np.ndarray:
    """Average linkage, for as long as most runs agree. The largest cluster is number 0."""
    patterns, of_sample, counts = np.unique(votes, axis=1, return_inverse=True, return_counts=True)
    shuffled = np.random.default_rng(0).permutation(len(counts))
    common = shuffled[np.argsort(-counts[shuffled], kind="stable")[:MOST_PATTERNS]]
    linked = np.full(len(counts), -1)
    linked[common] = _linked(np.ascontiguousarray(patterns.T[common]), 1.0 * counts[common])
    return without_strays(linked[of_sample.ravel()], votes)


def without_strays(labels: np.ndarray, votes: np.ndarray) -> np.ndarray:
    """A sample of no cluster, or of too small a one, joins the one that it is most often with."""
    is_settled = (labels >= 0) & (np.bincount(labels + 1)[labels + 1] >= LEAST_SIZE)
    if not is_settled.any():
        return np.zeros(len(labels), np.int32)
    settled = by_size(labels[is_settled])
    company = ballots(votes)
    labels = (company @ (company[is_settled].T @ averaging(settled))).argmax(axis=1)
    labels[is_settled] = settled
    return by_size(labels)


def by_size(labels: np.ndarray) -> np.ndarray:
    _, first, own, sizes = np.unique(labels, True, True, True)
    return np.lexsort((first, -sizes)).argsort().astype(np.int32)[own]


def ballots(votes: np.ndarray) -> csr_array:
    """(n_samples, every run's clusters): 1 where the sample is in the cluster."""
    starts = np.cumsum([0, *(votes.max(axis=1)[:-1] + 1)])
    columns = (votes.T + starts).ravel()
    return csr_array((np.ones(votes.size), columns, np.arange(0, votes.size + 1, len(votes))))


def averaging(labels: np.ndarray) -> csr_array:
    """(n_samples, n_clusters): its transpose takes the mean of each cluster's rows."""
    return csr_array((1 / np.bincount(labels)[labels], labels, np.arange(len(labels) + 1)))


@njit(cache=True, nogil=True)
def _linked(patterns: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """By a chain of nearest neighbours, which ends at a pair that may be joined."""
    n, n_runs = patterns.shape
    together = np.zeros((n, n), np.float32)
    for a in range(n):
        for b in range(a):
            same = 0
            for run in range(n_runs):
                same += patterns[a, run] == patterns[b, run]
            together[a, b] = together[b, a] = same / n_runs
    groups = np.arange(n)
    for start in range(n):
        while together[start].max() > 0.5:
            a, b = start, together[start].argmax()
            while together[b].max() > together[b, a]:
                a, b = b, together[b].argmax()
            a, b = min(a, b), max(a, b)
            mean = (weights[a] * together[a] + weights[b] * together[b]) / (weights[a] + weights[b])
            together[a], together[:, a] = mean, mean
            together[b], together[:, b], together[a, a] = 0, 0, 0
            weights[a] += weights[b]
            groups[groups == b] = a
    return groups
