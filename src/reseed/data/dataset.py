"""What the data layer hands to the rest of the package."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any

import numpy as np

from reseed.cache import digest
from reseed.data.recipe import Recipe
from reseed.records import DataRecord, are_numbered


@dataclass(frozen=True, eq=False)
class Dataset:
    """One representation of a cohort, with its annotations."""

    name: str
    X: np.ndarray  # (n_samples, n_features): C order, finite, preprocessed, read-only
    missing_share: np.ndarray  # (n_samples,), of the features that the preprocessing needs
    varies: bool  # whether any two samples differ by more than rounding
    ids: np.ndarray  # unicode, one per sample
    features: np.ndarray  # unicode, one per column of X
    labels: np.ndarray | None  # int32 codes into `classes`; -1 for a sample with no label
    classes: tuple[str, ...]  # in order of first appearance
    cohort: str  # a digest of the ids, the features' names and the raw values
    matrix_key: str  # of the numbers and their preprocessing
    fingerprint: str  # of `matrix_key`, the names and the labels
    synthetic: bool
    preprocessing: dict[str, Any]
    notes: tuple[str, ...]  # where ids and labels came from; what was left out or filled in
    recipe: Recipe  # prepares new samples as these were
    source: dict[str, Any]  # for `reload`
    covariate_values: np.ndarray  # as in a `DataRecord`
    covariate_kinds: list[list[Any]]
    read_measured: Callable[[], np.ndarray]

    @property
    def representation(self) -> str:
        return digest(self.cohort, self.matrix_key)

    @cached_property
    def measured(self) -> np.ndarray:
        """X before `pca` or `unit_length` mixed its columns."""
        return self.read_measured() if self.recipe.mixes_features else self.X

    @property
    def measured_features(self) -> np.ndarray:
        return self.recipe.features[self.recipe.learned.get("kept", slice(None))]

    def has_matrix_of(self, record: DataRecord) -> bool:
        """Whether the record is of these samples and numbers, whatever its labels are."""
        named = record.ids, record.features, record.labels, record.classes
        same = fingerprint_of(self.matrix_key, *named) == record.fingerprint
        # An earlier version numbered the samples if their names repeated.
        return same and (np.array_equal(self.ids, record.ids) or are_numbered(record.ids))

    def record(self, read_at: float = 0) -> DataRecord:
        shared = (own.name for own in fields(DataRecord) if own.name != "last_read")
        return DataRecord(**{name: getattr(self, name) for name in shared}, last_read=read_at)


def fingerprint_of(
    matrix_key: str,
    ids: np.ndarray,
    features: np.ndarray,
    labels: np.ndarray | None,
    classes: Sequence[str],
) -> str:
    codes = np.full(len(ids), -1, np.int32) if labels is None else labels
    return digest(matrix_key, ids.tolist(), features.tolist(), codes, classes)
