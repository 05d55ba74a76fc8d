"""What it takes to give new rows a fitted model's clusters, as plain arrays."""

from typing import NamedTuple

import numpy as np

from reseed.geometry import CentredRows
from reseed.geometry.device import CPU, Device
from reseed.methods.kernels import mixture
from reseed.methods.kernels.nearest import nearest_prototypes


class Placement(NamedTuple):
    """A row goes to the cluster of its nearest prototype or, in a mixture, its likeliest."""

    prototypes: np.ndarray  # (n_prototypes, n_features)
    clusters: np.ndarray  # (n_prototypes,)
    weights: np.ndarray | None = None
    variances: np.ndarray | None = None

    def predict(self, X: np.ndarray, device: Device = CPU) -> np.ndarray:
        return self.clusters[self.best_prototypes(X, device)]

    def best_prototypes(self, X: np.ndarray, device: Device = CPU) -> np.ndarray:
        if self.weights is None or self.variances is None:
            return nearest_prototypes(X, self.prototypes, device)
        rows = CentredRows(X, np.median(self.prototypes, axis=0))
        model = mixture.Mixture(self.weights, self.prototypes - rows.mean, self.variances)
        return mixture.expect(rows, model)[0].argmax(axis=1)

    def keeping(self, kept: np.ndarray) -> "Placement":
        """With only the prototypes of this mask."""
        return Placement._make(None if part is None else part[kept] for part in self)
