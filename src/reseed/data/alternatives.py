"""Other ways in which a careful analyst might have preprocessed the same values."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from reseed.data.auto_steps import MANY_FEATURES
from reseed.data.dataset import Dataset

FEW_GENES, MANY_GENES = 1000, 3000
FEW_COMPONENTS, MANY_COMPONENTS = 20, 50
MIXED_UNITS = 10  # times the spread of one feature that another has


def alternatives(dataset: Dataset) -> Iterator[dict[str, Any]]:
    """Each changes one `data.*` key."""
    steps, n_features = dataset.preprocessing, len(dataset.recipe.features)
    if not steps["scale"]:
        yield {"scale": True}
    elif n_features < MANY_FEATURES and _has_mixed_units(dataset):
        yield {"scale": True if steps["scale"] == "robust" else "robust"}
    elif n_features > 1:
        yield {"scale": False}

    kept = min(steps.get("top_features") or n_features, n_features)
    if kept >= 2 * MANY_FEATURES:
        yield {"top_features": min(kept // 2, FEW_GENES)}
    if kept < min(MANY_GENES, n_features / 1.25):
        yield {"top_features": min(2 * kept, MANY_GENES)}

    if (components := steps.get("pca")) and min(len(dataset.ids), kept) > FEW_COMPONENTS:
        yield {"pca": FEW_COMPONENTS if components > 1.5 * FEW_COMPONENTS else MANY_COMPONENTS}


def _has_mixed_units(dataset: Dataset) -> bool:
    """Unscaled, such features would be no sensible choice: the largest alone would count."""
    low, high = np.quantile(dataset.recipe.learned["spread"], [0.25, 1])
    return bool(high > MIXED_UNITS * low)
