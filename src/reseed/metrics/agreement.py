"""How far partitions agree on the samples that they share.

Noise counts as one more label, as in scikit-learn.
"""

from typing import Generic, NamedTuple, TypeVar

import numpy as np
from numba import njit

from reseed.metrics.partitions import LEFT_OUT
from reseed.parallel import split_among_threads

Score = TypeVar("Score", float, np.ndarray)


class Agreement(NamedTuple, Generic[Score]):
    nmi: Score  # I / sqrt(H H)
    ari: Score


def agreement(labels: np.ndarray, partition: np.ndarray) -> Agreement[float]:
    """Of a partition with the labels, on the samples that have one."""
    both = np.stack([np.where(labels >= 0, labels, LEFT_OUT), partition])
    nmi, ari = agreement_of_pairs(both, np.array([[0, 1]]))
    return Agreement(float(nmi[0]), float(ari[0]))


def pairwise_agreement(partitions: np.ndarray) -> Agreement[np.ndarray]:
    """Two symmetric (n_runs, n_runs) matrices, from (n_runs, n_samples) partitions."""
    a, b = np.triu_indices(len(partitions))
    matrices = np.empty((2, len(partitions), len(partitions)))
    matrices[:, a, b] = matrices[:, b, a] = agreement_of_pairs(partitions, np.column_stack([a, b]))
    return Agreement(*matrices)


def agreement_of_pairs(partitions: np.ndarray, pairs: np.ndarray) -> Agreement[np.ndarray]:
    """For each row of `pairs`, which numbers two partitions. Two that share nothing score 0."""
    sizes = np.arange(partitions.shape[1] + 1.0)
    terms = np.column_stack([sizes * np.log(np.maximum(sizes, 1)), sizes * (sizes - 1) / 2])
    codes = np.subtract(partitions, LEFT_OUT, dtype=np.int32, order="C")
    sums, shared = np.zeros((len(pairs), 3, 2)), np.zeros(len(pairs), np.int64)
    given = codes, int(codes.max()) + 1, np.ascontiguousarray(pairs), terms, sums, shared
    split_among_threads(_table_sums, len(pairs), len(pairs) * codes.shape[1], *given)

    joint, first, second = (terms[shared, 0] - sums[:, :, 0].T) / np.maximum(shared, 1)
    in_both, in_first, in_second = sums[:, :, 1].T
    by_chance = in_first * in_second / np.maximum(terms[shared, 1], 1)
    with np.errstate(invalid="ignore", divide="ignore"):
        information = np.maximum(first + second - joint, 0)
        nmi = np.nan_to_num(information / np.sqrt(first * second), posinf=0)
        ari = np.nan_to_num((in_both - by_chance) / ((in_first + in_second) / 2 - by_chance))
    same = (in_both == in_first) & (in_both == in_second) & (shared > 0)
    return Agreement(np.where(same, 1.0, nmi), np.where(same, 1.0, ari))


@njit(cache=True, nogil=True)
def _table_sums(
    part: slice,
    codes: np.ndarray,
    n_codes: int,
    pairs: np.ndarray,
    terms: np.ndarray,
    sums: np.ndarray,
    shared: np.ndarray,
) -> None:
    """Sum `terms[count]` over the cells, the rows and the columns of each contingency table.

    A table is walked one row at a time, so the cost does not grow with the number of clusters.
    Code 0 is a sample that was left out.
    """
    counts, columns = np.zeros((2, n_codes), np.int64)
    sorted_run, order, ends = -1, np.zeros(0, np.int32), np.zeros(0, np.int64)
    for pair in range(part.start, part.stop):
        a, b = pairs[pair]
        if a != sorted_run:
            sorted_run, (order, ends) = a, grouped(codes[a])
        other, logs, twos = codes[b][order], 0.0, 0.0
        for row in range(1, len(ends)):
            start, end = ends[row - 1], ends[row]
            for i in range(start, end):
                counts[other[i]] += 1
            size, counts[0] = end - start - counts[0], 0
            for i in range(start, end):
                count = counts[other[i]]  # 0 once the cell has been counted
                if count:
                    logs, twos = logs + terms[count, 0], twos + terms[count, 1]
                    columns[other[i]] += count
                    counts[other[i]] = 0
            shared[pair] += size
            sums[pair, 1, 0] += terms[size, 0]
            sums[pair, 1, 1] += terms[size, 1]
        sums[pair, 0, 0], sums[pair, 0, 1] = logs, twos
        for size in columns:
            sums[pair, 2, 0] += terms[size, 0]
            sums[pair, 2, 1] += terms[size, 1]
        columns[:] = 0


@njit(cache=True, nogil=True)
def grouped(codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The samples in the order of their codes, and where each code's samples end."""
    sizes = np.bincount(codes)
    ends, order = np.cumsum(sizes) - sizes, np.empty(len(codes), np.int32)
    for sample, code in enumerate(codes):
        order[ends[code]] = sample
        ends[code] += 1
    return order, ends
