"""Functions of label arrays.

A partition gives each sample a cluster, -1 for noise, or -2 if the run left it out. Labels give
each sample a class, or -1 where it has none.
"""

from reseed.metrics.agreement import Agreement, agreement, agreement_of_pairs, pairwise_agreement
from reseed.metrics.confounding import enrichment, predictability, separation
from reseed.metrics.coverage import Classes, ClassScores, class_scores, effective_coverage
from reseed.metrics.folds import FOLDS, folds
from reseed.metrics.partitions import LEFT_OUT, NOISE, count_clusters, is_degenerate, noise_share
from reseed.metrics.recurrence import (
    DISSOLVED,
    STABLE,
    ambiguous_share,
    co_association,
    overlaps,
    recurrence,
)
from reseed.metrics.run import run_scores
from reseed.metrics.territories import basins, regions, territories

__all__ = [
    "DISSOLVED",
    "FOLDS",
    "LEFT_OUT",
    "NOISE",
    "STABLE",
    "Agreement",
    "ClassScores",
    "Classes",
    "agreement",
    "agreement_of_pairs",
    "ambiguous_share",
    "basins",
    "class_scores",
    "co_association",
    "count_clusters",
    "effective_coverage",
    "enrichment",
    "folds",
    "is_degenerate",
    "noise_share",
    "overlaps",
    "pairwise_agreement",
    "predictability",
    "recurrence",
    "regions",
    "run_scores",
    "separation",
    "territories",
]
