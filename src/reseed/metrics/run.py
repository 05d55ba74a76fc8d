"""The scores that every run logs, whoever made its partition."""

from collections.abc import Sequence

import numpy as np

from reseed.metrics.agreement import agreement
from reseed.metrics.coverage import class_scores
from reseed.metrics.partitions import count_clusters, is_degenerate, noise_share


def run_scores(
    partition: np.ndarray, labels: np.ndarray | None, classes: Sequence[str]
) -> dict[str, float]:
    scores = {
        "clusters": float(count_clusters(partition)),
        "noise_share": noise_share(partition),
        "degenerate": float(is_degenerate(partition)),
    }
    if labels is not None:
        scores["label_nmi"], scores["label_ari"] = agreement(labels, partition)
        capture, purity, scores["weighted_purity"] = class_scores(labels, partition)
        for name, captured, pure in zip(classes, capture.tolist(), purity.tolist(), strict=True):
            scores |= {f"capture/{name}": captured, f"purity/{name}": pure}
    return {name: value for name, value in scores.items() if not np.isnan(value)}
