"""How far partitions agree. Noise counts as one more label, as in scikit-learn."""

from typing import Generic, NamedTuple, TypeVar

import numpy as np
from numba import njit

Score = TypeVar("Score", float, np.ndarray)


class Agreement(NamedTuple, Generic[Score]):
    nmi: Score  # I / sqrt(H H)
    ari: Score


def agreement(labels: np.ndarray, partition: np.ndarray) -> Agreement[float]:
    """Of a partition with the labels, on the samples that have one."""
    nmi, ari = pairwise_agreement(np.stack([labels, partition])[:, labels >= 0])
    return Agreement(float(nmi[0, 1]), float(ari[0, 1]))


def pairwise_agreement(partitions: np.ndarray) -> Agreement[np.ndarray]:
    """Two symmetric (n_runs, n_runs) matrices, from (n_runs, n_samples) partitions."""
    n = partitions.shape[1]
    sizes = np.arange(n + 1.0)
    x_log_x = sizes * np.log(np.maximum(sizes, 1))
    cells, pairs = _joint_sums(np.add(partitions, 1, dtype=np.int32, order="C"), x_log_x)

    joint_entropy = (x_log_x[n] - cells) / n
    entropy = joint_entropy.diagonal()
    information = np.maximum(entropy[:, None] + entropy - joint_entropy, 0)
    together = pairs.diagonal()
    by_chance = np.outer(together, together) / max(n * (n - 1) / 2, 1)
    with np.errstate(invalid="ignore", divide="ignore"):
        nmi = np.nan_to_num(information / np.sqrt(np.outer(entropy, entropy)), posinf=0)
        ari = (pairs - by_chance) / ((together[:, None] + together) / 2 - by_chance)
    same = (pairs == together) & (pairs == together[:, None])
    return Agreement(np.where(same, 1.0, nmi), np.where(same, 1.0, ari))


@njit(cache=True)
def _joint_sums(partitions: np.ndarray, x_log_x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The sums of c log c and of c (c - 1) / 2 over the cells c of each contingency table.

    A table is walked one row at a time, so the cost does not grow with the number of clusters.
    """
    n_runs = len(partitions)
    cells, pairs = np.zeros((n_runs, n_runs)), np.zeros((n_runs, n_runs))
    counts = np.zeros(partitions.max() + 1, np.int64)
    for a in range(n_runs):
        order = np.argsort(partitions[a], kind="mergesort")
        ends = np.cumsum(np.bincount(partitions[a]))
        for b in range(a + 1):
            other = partitions[b][order]
            start, cell_sum, pair_sum = 0, 0.0, 0
            for end in ends:
                for i in range(start, end):
                    counts[other[i]] += 1
                for i in range(start, end):
                    count = counts[other[i]]  # 0 once the cell has been counted
                    cell_sum += x_log_x[count]
                    pair_sum += count * (count - 1) // 2
                    counts[other[i]] = 0
                start = end
            cells[a, b] = cells[b, a] = cell_sum
            pairs[a, b] = pairs[b, a] = pair_sum
    return cells, pairs
