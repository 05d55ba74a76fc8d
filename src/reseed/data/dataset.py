"""What the data layer hands to the rest of the package."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from reseed.data.recipe import Recipe
from reseed.errors import ReseedError


@dataclass(frozen=True)
class Dataset:
    name: str
    X: np.ndarray  # (n_samples, n_features): C order, finite, preprocessed, read-only
    measured: np.ndarray  # X before `pca` or `unit_length` mixed its columns; else X itself
    missing_share: np.ndarray  # (n_samples,), of the features that the preprocessing needs
    ids: np.ndarray  # unicode, one per sample
    features: np.ndarray  # unicode, one per column of X
    labels: np.ndarray | None  # int32 codes into `classes`; -1 for a sample with no label
    classes: tuple[str, ...]  # in order of first appearance
    matrix_key: str  # a digest of the numbers read and of their preprocessing
    fingerprint: str  # a digest of `matrix_key`, ids, features, labels and classes
    synthetic: bool
    preprocessing: dict[str, Any]
    notes: tuple[str, ...]  # where ids and labels came from; what was left out or filled in
    recipe: Recipe  # prepares new samples as these were
    source: dict[str, Any]  # for `reload`

    @property
    def measured_features(self) -> np.ndarray:
        return self.recipe.features[self.recipe.learned.get("kept", slice(None))]

    def require_variation(self) -> None:
        """Normalising leaves rounding errors between equal samples, and scaling enlarges them."""
        X = self.measured
        for some in (X[:100], X):
            low, high = self.recipe.unscaled(np.array([some.min(axis=0), some.max(axis=0)]))
            if not np.allclose(low, high, rtol=1e-14, atol=0):
                return
        raise ReseedError(
            f"All {len(X):,} samples have the same values once they are preprocessed, so there is "
            "nothing to cluster. Check that the file holds the measurements."
        )
