"""Other people's clusterers, as methods of a study."""

from numbers import Integral
from typing import Any

import numpy as np
from sklearn.base import clone

from reseed.errors import ReseedError
from reseed.geometry import Geometry
from reseed.methods.base import Clusterer
from reseed.methods.settings import require_clusters

CAPACITY_ARGUMENTS = ("n_clusters", "n_components")


class Foreign(Clusterer):
    """Any object with `fit_predict`, or with `fit` and then `labels_` or `predict`."""

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator

    @property
    def n_prototypes(self) -> int | None:
        capacity = getattr(self.estimator, self._capacity_argument, None)
        return int(capacity) if isinstance(capacity, Integral) else None

    def _check_settings(self, n_samples: int, n_features: int) -> None:
        if not (hasattr(self.estimator, "fit_predict") or hasattr(self.estimator, "fit")):
            raise ReseedError(f"{self._name} has no fit or fit_predict. Name a clusterer's class.")
        if self.n_prototypes is not None:
            require_clusters(self._capacity_argument, self.n_prototypes, n_samples)

    def _fit(self, geometry: Geometry) -> None:
        model, X = clone(self.estimator, safe=False), geometry.X.copy()  # it may write to X
        if hasattr(model, "fit_predict"):
            found = model.fit_predict(X)
        else:
            model.fit(X)
            found = model.labels_ if hasattr(model, "labels_") else model.predict(X)
        self.labels_ = self._numbered(np.asarray(found), len(X))

    def _numbered(self, labels: np.ndarray, n_samples: int) -> np.ndarray:
        """Its own numbers where they will do. Any negative one is noise."""
        if labels.shape != (n_samples,):
            raise ReseedError(
                f"{self._name} gave an array of shape {labels.shape} for {n_samples:,} samples. "
                "A method must give one label for each."
            )
        if labels.dtype.kind in "iu" and labels.max() < n_samples:
            return np.maximum(labels.astype(np.int32), -1)
        kept = labels >= 0 if labels.dtype.kind in "if" else np.ones(n_samples, bool)
        numbers = np.full(n_samples, -1, np.int32)
        numbers[kept] = np.unique(labels[kept], return_inverse=True)[1]
        return numbers

    @property
    def _capacity_argument(self) -> str:
        return next((name for name in CAPACITY_ARGUMENTS if hasattr(self.estimator, name)), "")

    @property
    def _name(self) -> str:
        return type(self.estimator).__name__


def as_clusterer(estimator: Any) -> Clusterer:
    return estimator if isinstance(estimator, Clusterer) else Foreign(estimator)
