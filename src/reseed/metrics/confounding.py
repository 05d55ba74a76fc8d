"""Whether a cluster follows something that is known of its samples, such as their batch."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr


class Enrichment(NamedTuple):
    """Each field has a value for each cluster."""

    level: np.ndarray  # the commonest in the cluster; -1 if none of its samples has one
    share: np.ndarray  # of the cluster's samples that have it
    chance: np.ndarray  # of all the samples that have it
    p_value: np.ndarray  # of so many by chance, allowing for the number of levels
    n_levels: np.ndarray  # that the cluster spans


class Separation(NamedTuple):
    """Each field has a value for each cluster."""

    auc: np.ndarray  # the chance that one of its samples has a higher value than another sample
    p_value: np.ndarray  # two-sided
    median: np.ndarray


def enrichment(partition: np.ndarray, codes: np.ndarray) -> Enrichment:
    """Samples with a negative code do not count."""
    from scipy.stats import hypergeom  # slow to import

    n_clusters, totals = partition.max() + 1, np.bincount(codes[codes >= 0], minlength=1)
    known = (codes >= 0) & (partition >= 0)
    cells, counts = np.unique(
        partition[known] * np.int64(len(totals)) + codes[known], return_counts=True
    )
    clusters, levels = np.divmod(cells, len(totals))
    level, most = np.full(n_clusters, -1), np.zeros(n_clusters, int)
    order = np.lexsort((-totals[levels], counts))  # the last wins: of equal counts, the rarer level
    level[clusters[order]], most[clusters[order]] = levels[order], counts[order]
    sizes = np.bincount(partition[known], minlength=n_clusters)
    p_value = hypergeom.sf(most - 1, totals.sum(), totals[level], sizes) * len(totals)
    with np.errstate(invalid="ignore"):
        share, chance = most / sizes, np.where(level < 0, np.nan, totals[level] / totals.sum())
    spanned = np.bincount(clusters, minlength=n_clusters)
    return Enrichment(level, share, chance, np.minimum(np.nan_to_num(p_value, nan=1), 1), spanned)


def separation(partition: np.ndarray, values: np.ndarray) -> Separation:
    """By Mann and Whitney's test. Samples whose value is NaN do not count."""
    known = ~np.isnan(values)
    clusters, values, n_clusters = partition[known], values[known], partition.max() + 1
    _, places, ties = np.unique(values, return_inverse=True, return_counts=True)
    ranks, inside = (ties.cumsum() - (ties - 1) / 2)[places], clusters >= 0
    sizes = np.bincount(clusters[inside], minlength=n_clusters).astype(float)
    others, rank_sums = (
        len(values) - sizes,
        np.bincount(clusters[inside], ranks[inside], n_clusters),
    )
    with np.errstate(invalid="ignore", divide="ignore"):
        excess = rank_sums - sizes * (len(values) + 1) / 2
        auc = 0.5 + excess / (sizes * others)
        z = np.abs(excess) / np.sqrt(sizes * others * ranks.var() / (len(values) - 1))
    ordered = values[inside][np.lexsort((values[inside], clusters[inside]))]
    parts = np.split(ordered, sizes.cumsum().astype(int)[:-1])
    medians = np.array([np.median(part) if len(part) else np.nan for part in parts])
    return Separation(auc, np.nan_to_num(2 * ndtr(-z), nan=1), medians)


def predictability(labels: np.ndarray, codes: np.ndarray) -> float:
    """Goodman and Kruskal's lambda: the share of errors in guessing a label that its code saves."""
    known = (labels >= 0) & (codes >= 0)
    if not known.any() or not (errors := known.sum() - np.bincount(labels[known]).max()):
        return 0.0
    within = enrichment(codes[known], labels[known]).share * np.bincount(codes[known])
    return float(1 - (known.sum() - np.nansum(within)) / errors)
