"""Which classes a partition recovers: capture, purity and effective coverage."""

from typing import NamedTuple

import numpy as np

from reseed.metrics.partitions import NOISE

SHUFFLES = 50


class Dominance(NamedTuple):
    counts: np.ndarray  # (n_clusters, n_classes)
    dominant: np.ndarray  # (n_clusters,), -1 for a cluster with no labelled sample
    purity: np.ndarray  # (n_clusters,), the dominant class's share; NaN if there is none


class ClassScores(NamedTuple):
    capture: np.ndarray  # the share of each class that lies in clusters which it dominates
    purity: np.ndarray  # the mean purity of those clusters; NaN if there are none
    weighted_purity: float  # the share of all labelled samples that are captured


def dominant_classes(labels: np.ndarray, partition: np.ndarray, n_clusters: int = 1) -> Dominance:
    """Each cluster's most frequent class, for at least `n_clusters` clusters.

    A tie goes to the larger class, then to the one seen first, so names never decide it.
    """
    labelled = labels >= 0
    sizes = np.bincount(labels[labelled])
    first_seen = np.full(len(sizes), len(labels))
    np.minimum.at(first_seen, labels[labelled], np.flatnonzero(labelled))
    precedence = np.lexsort((first_seen, -sizes))

    counted = labelled & (partition != NOISE)
    shape = max(n_clusters, partition.max() + 1), len(sizes)
    cells = np.ravel_multi_index((partition[counted], labels[counted]), shape)
    counts = np.bincount(cells, minlength=np.prod(shape)).reshape(shape)
    totals = counts.sum(axis=1)
    dominant = np.where(totals > 0, precedence[counts[:, precedence].argmax(axis=1)], -1)
    return Dominance(counts, dominant, counts.max(axis=1) / np.where(totals > 0, totals, np.nan))


def class_scores(labels: np.ndarray, partition: np.ndarray) -> ClassScores:
    """The scores of one run. Noise covers no class; unlabelled samples are left out."""
    counts, dominant, purity = dominant_classes(labels, partition)
    sizes = np.bincount(labels[labels >= 0])
    held = dominant >= 0
    captured = np.bincount(dominant[held], counts.max(axis=1)[held], len(sizes))
    clusters = np.bincount(dominant[held], minlength=len(sizes))
    summed_purity = np.bincount(dominant[held], purity[held], len(sizes))
    return ClassScores(
        captured / sizes,
        summed_purity / np.where(clusters > 0, clusters, np.nan),
        float(captured.sum() / sizes.sum()),
    )


def effective_coverage(
    capture: np.ndarray, purity: np.ndarray, weights: np.ndarray | None = None
) -> np.ndarray:
    """Mean capture over all runs, times mean purity over those in which the class dominates.

    Both are (n_runs, n_classes). A class that never dominates a cluster scores 0. Each row of
    `weights` weighs the runs anew, and gives a row of the result.
    """
    weights = np.ones(len(capture)) if weights is None else weights
    dominating = weights @ ~np.isnan(purity)
    mean_purity = weights @ np.nan_to_num(purity) / np.where(dominating == 0, 1, dominating)
    return weights @ capture / weights.sum(axis=-1, keepdims=True) * mean_purity


def chance_coverage(labels: np.ndarray, partitions: np.ndarray) -> np.ndarray:
    """The effective coverage that these runs would have if the labels were shuffled."""
    rng, labelled = np.random.default_rng(0), labels >= 0
    runs = (partitions[draw % len(partitions), labelled] for draw in range(SHUFFLES))
    capture, purity, _ = zip(
        *(class_scores(rng.permutation(labels[labelled]), run) for run in runs), strict=True
    )
    return effective_coverage(np.array(capture), np.array(purity))
