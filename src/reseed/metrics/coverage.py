"""Which classes a partition recovers: capture, purity and effective coverage."""

from typing import NamedTuple

import numpy as np

from reseed.metrics.folds import FOLDS, folds
from reseed.metrics.partitions import LEFT_OUT

SHUFFLES = 50


class Dominance(NamedTuple):
    counts: np.ndarray  # (n_clusters, n_classes)
    dominant: np.ndarray  # (n_clusters,), -1 for a cluster with no labelled sample
    purity: np.ndarray  # (n_clusters,), the dominant class's share; NaN if there is none


class ClassScores(NamedTuple):
    capture: np.ndarray  # the share of each class that lies in clusters which it dominates
    purity: np.ndarray  # the mean purity of those clusters; NaN if there are none
    weighted_purity: float  # the share of all labelled samples that are captured


class Classes:
    """Labels, with what scoring any partition needs of them.

    A tie for a cluster goes to the larger class, then to the one seen first, so names never
    decide it. Noise covers no class. Unlabelled samples, and those a run left out, do not count.
    """

    def __init__(self, labels: np.ndarray) -> None:
        self.samples = np.flatnonzero(labels >= 0)
        self.labels = labels[self.samples]
        self.sizes = np.bincount(self.labels)
        first_seen = np.full(len(self.sizes), len(labels))
        np.minimum.at(first_seen, self.labels, self.samples)
        self.precedence = np.lexsort((first_seen, -self.sizes))

    def dominance(self, partition: np.ndarray, n_clusters: int = 1) -> Dominance:
        """Each cluster's most frequent class, for at least `n_clusters` clusters."""
        n_clusters = max(n_clusters, int(partition.max()) + 1)
        counts = self._counts(self.labels, partition[self.samples], n_clusters)[0]
        totals = counts.sum(axis=1)
        purity = counts.max(axis=1) / np.where(totals > 0, totals, np.nan)
        return Dominance(counts, self._dominant(counts), purity)

    def scores(self, partition: np.ndarray) -> ClassScores:
        """Capture is NaN for a class of which the run saw no sample."""
        return self._own_scores(self.labels, partition[self.samples])

    def chance(self, partitions: np.ndarray) -> np.ndarray:
        """The effective coverage that these runs would have if the labels were shuffled."""
        rng = np.random.default_rng(0)
        runs = (partitions[draw % len(partitions), self.samples] for draw in range(SHUFFLES))
        scores = (self._own_scores(rng.permutation(self.labels), run) for run in runs)
        capture, purity, _ = zip(*scores, strict=True)
        return effective_coverage(np.array(capture), np.array(purity))

    def held_out(
        self, partitions: np.ndarray, groups: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Capture and purity, (n_runs, n_classes), when no sample helps to name its own cluster.

        Each fifth of each class is scored on clusters that the other four fifths have named.
        The samples of one of the `groups` are held out together.
        """
        fold = folds(self.labels, None if groups is None else groups[self.samples])
        found = np.empty((2, len(partitions), len(self.sizes)))
        for run, partition in enumerate(partitions):
            clusters, n_clusters = partition[self.samples], max(int(partition.max()) + 1, 1)
            split = np.where(clusters < 0, clusters, fold * n_clusters + clusters)
            counts, sizes = self._counts(self.labels, split, FOLDS * n_clusters)
            by_fold = counts.reshape(FOLDS, n_clusters, -1)
            names = self._dominant((by_fold.sum(axis=0) - by_fold).reshape(counts.shape))
            found[:, run] = _score(counts, names, np.tile(np.arange(n_clusters), FOLDS), sizes)[:2]
        return found[0], found[1]

    def _own_scores(self, labels: np.ndarray, clusters: np.ndarray) -> ClassScores:
        counts, sizes = self._counts(labels, clusters, max(int(clusters.max()) + 1, 1))
        return _score(counts, self._dominant(counts), np.arange(len(counts)), sizes)

    def _counts(
        self, labels: np.ndarray, clusters: np.ndarray, n_clusters: int
    ) -> tuple[np.ndarray, np.ndarray]:
        """The table of clusters by classes, and the classes' sizes with their noise."""
        width = np.int64(len(self.sizes))
        cells = (clusters - LEFT_OUT) * width + labels
        table = np.bincount(cells, minlength=(n_clusters - LEFT_OUT) * width).reshape(-1, width)
        return table[-LEFT_OUT:], table[1:].sum(axis=0)

    def _dominant(self, counts: np.ndarray) -> np.ndarray:
        first = self.precedence[counts[:, self.precedence].argmax(axis=1)]
        return np.where(counts.any(axis=1), first, -1)


def _score(
    counts: np.ndarray, names: np.ndarray, cluster: np.ndarray, sizes: np.ndarray
) -> ClassScores:
    """Each row of `counts` is all or part of a `cluster`, and has been given a class's name."""
    rows = np.flatnonzero((names >= 0) & counts.any(axis=1))
    named, merged = np.unique(cluster[rows] * len(sizes) + names[rows], return_inverse=True)
    right = np.bincount(merged, counts[rows, names[rows]])
    shares, name = right / np.bincount(merged, counts[rows].sum(axis=1)), named % len(sizes)
    captured, purity, clusters = (np.bincount(name, w, len(sizes)) for w in (right, shares, None))
    return ClassScores(
        captured / np.where(sizes > 0, sizes, np.nan),
        purity / np.where(clusters > 0, clusters, np.nan),
        float(captured.sum() / max(sizes.sum(), 1)),
    )


def class_scores(labels: np.ndarray, partition: np.ndarray) -> ClassScores:
    """The scores of one run."""
    return Classes(labels).scores(partition)


def effective_coverage(
    capture: np.ndarray, purity: np.ndarray, weights: np.ndarray | None = None
) -> np.ndarray:
    """Mean capture over the runs that saw a class, times mean purity over those where it dominates.

    Both are (n_runs, n_classes). A class that never dominates a cluster scores 0. Each row of
    `weights` weighs the runs anew, and gives a row of the result.
    """
    by_run = np.ones(len(capture)) if weights is None else weights

    def mean(scores: np.ndarray) -> np.ndarray:
        counted = by_run @ ~np.isnan(scores)
        return by_run @ np.nan_to_num(scores) / np.where(counted == 0, 1, counted)

    return mean(capture) * mean(purity)
