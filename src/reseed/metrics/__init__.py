"""Functions of label arrays.

A partition gives each sample a cluster, or -1 for noise. Labels give each sample a class, or -1
where it has none.
"""

from reseed.metrics.agreement import Agreement, agreement, pairwise_agreement
from reseed.metrics.coverage import (
    ClassScores,
    chance_coverage,
    class_scores,
    dominant_classes,
    effective_coverage,
)
from reseed.metrics.partitions import NOISE, count_clusters, is_degenerate
from reseed.metrics.territories import regions, territories

__all__ = [
    "NOISE",
    "Agreement",
    "ClassScores",
    "agreement",
    "chance_coverage",
    "class_scores",
    "count_clusters",
    "dominant_classes",
    "effective_coverage",
    "is_degenerate",
    "pairwise_agreement",
    "regions",
    "territories",
]
