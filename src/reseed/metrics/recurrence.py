"""Whether the clusters and samples of one partition come back in others."""

from typing import NamedTuple

import numpy as np
from numba import njit
from scipy.spatial.distance import squareform

from reseed.coassignment import by_coassignment
from reseed.metrics.agreement import grouped
from reseed.metrics.partitions import LEFT_OUT, NOISE

STABLE, DISSOLVED = 0.75, 0.5  # the usual reading of a cluster's mean Jaccard index
AMBIGUOUS = (0.1, 0.9)
NOISE_CODE = NOISE - LEFT_OUT


class Recurrence(NamedTuple):
    jaccard: np.ndarray  # (n_others, n_clusters); NaN where a run saw none of a cluster
    consistency: np.ndarray  # (n_samples,); NaN for a sample that no other run saw
    consensus: np.ndarray  # (n_samples,), numbered as the reference is


def recurrence(reference: np.ndarray, others: np.ndarray) -> Recurrence:
    """Match the clusters of each other run to the reference's, on the samples that both saw.

    A cluster's Jaccard index in a run is with that run's most similar cluster. A run's cluster
    votes, with all its samples, for the reference's cluster that holds most of them. Consistency
    is the share of a sample's votes that go to its own cluster, and the consensus its most
    frequent vote, the reference's own included.
    """
    own = np.subtract(reference, LEFT_OUT, dtype=np.int32)
    jaccard = np.full((len(others), max(own.max(), NOISE_CODE) + 1), np.nan)
    votes = np.empty(others.shape, np.int32)
    for run, other in enumerate(others):
        _match(own, np.subtract(other, LEFT_OUT, dtype=np.int32), jaccard[run], votes[run])
    consistency, consensus = _count(own, votes, jaccard.shape[1])
    return Recurrence(jaccard[:, -LEFT_OUT:], consistency, consensus + LEFT_OUT)


def co_association(partitions: np.ndarray) -> np.ndarray:
    """(n_samples, n_samples): of the runs that saw both samples, the share that join them.

    NaN for a pair that was never drawn together. Noise joins nothing.
    """
    seen = (partitions != LEFT_OUT).astype(np.float32)
    drawn = seen.T @ seen
    together = by_coassignment(np.ascontiguousarray(partitions.T), np.arange(len(partitions) + 1.0))
    shares = squareform(together) / np.where(drawn, drawn, np.nan)
    np.fill_diagonal(shares, 1)
    return shares


def ambiguous_share(shares: np.ndarray) -> float:
    """PAC: the share of the pairs in a `co_association` that are neither together nor apart."""
    pairs = shares[np.triu_indices(len(shares), 1)]
    low, high = AMBIGUOUS
    return float(((low < pairs) & (pairs < high)).sum() / max(np.isfinite(pairs).sum(), 1))


def overlaps(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """(n_overlaps, 3): a cluster of each partition, and how many samples they have in common."""
    both, width = (first >= 0) & (second >= 0), int(second.max()) + 1
    cells, counts = np.unique(first[both] * np.int64(width) + second[both], return_counts=True)
    return np.column_stack([*np.divmod(cells, max(width, 1)), counts])


@njit(cache=True)
def _match(own: np.ndarray, other: np.ndarray, jaccard: np.ndarray, votes: np.ndarray) -> None:
    """In codes, of which 0 is a sample that was left out."""
    sizes = np.bincount(own[other > 0], minlength=len(jaccard))
    jaccard[sizes > 0], votes[:] = 0, 0
    (order, ends), counts = grouped(other), np.zeros(len(jaccard), np.int64)
    for code in range(1, len(ends)):
        samples = order[ends[code - 1] : ends[code]]
        for sample in samples:
            counts[own[sample]] += 1
        size, counts[0] = len(samples) - counts[0], 0
        best, most = 0, 0
        for sample in samples:
            cluster = own[sample]
            count, counts[cluster] = counts[cluster], 0
            if count > most:
                best, most = cluster, count
            if count and code != NOISE_CODE:
                jaccard[cluster] = max(jaccard[cluster], count / (size + sizes[cluster] - count))
        votes[samples] = NOISE_CODE if code == NOISE_CODE else best


@njit(cache=True)
def _count(own: np.ndarray, votes: np.ndarray, n_codes: int) -> tuple[np.ndarray, np.ndarray]:
    consistency, consensus = np.full(len(own), np.nan), own.copy()
    counts = np.zeros(n_codes, np.int64)
    for sample, ballot in enumerate(votes.T):
        for vote in ballot:
            counts[vote] += 1
        cast, counts[0] = len(ballot) - counts[0], 0
        best = own[sample]
        most = counts[best] + (best > 0)
        for vote in ballot:
            if counts[vote] > most:
                best, most = vote, counts[vote]
        consensus[sample] = best
        if cast:
            consistency[sample] = counts[own[sample] or best] / cast
        for vote in ballot:
            counts[vote] = 0
    return consistency, consensus
