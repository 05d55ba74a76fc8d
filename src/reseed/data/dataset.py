"""What the data layer hands to the rest of the package."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from reseed.data.recipe import Recipe


@dataclass(frozen=True)
class Dataset:
    name: str
    X: np.ndarray  # (n_samples, n_features): C order, finite, preprocessed, read-only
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
