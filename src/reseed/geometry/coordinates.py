"""Plain coordinates for the samples, as few as keep every distance."""

import numpy as np

from reseed.geometry.components import NULL_VARIANCE
from reseed.geometry.geometry import Geometry

WIDE = 2  # features per sample, from which exact coordinates pay for their decomposition


class Coordinates:
    """The samples, centred and divided by one number, so that units and origin do not matter.

    Wide data is rotated onto all its principal components. Distances stay the same, and there
    are then no more coordinates than samples.
    """

    def __init__(self, geometry: Geometry) -> None:
        self._rows = geometry.centred
        self._unit = np.sqrt(geometry.squared_norms.mean()) or 1
        self._rotated = geometry.uses_gram and geometry.n_features > WIDE * geometry.n_samples
        if self._rotated:
            self.samples = geometry.remember("coordinates", lambda: _factor(geometry.gram)).copy()
        else:
            self.samples = self._rows[:]
        self.samples /= self._unit
        # Pictures show two features as they are, and more in the first two components.
        if geometry.n_features <= 2:
            self._view, self._origin = self._unit * np.eye(len(self.samples.T), 2), np.zeros(2)
            self._origin[: geometry.n_features] = self._rows.mean
        else:
            axes = geometry.principal_axes.T
            if self._rotated:
                axes = self._inverse() @ geometry.principal_scores / self._unit
            self._view, self._origin = self._unit * axes, np.zeros(2)

    def centred_features(self, points: np.ndarray) -> np.ndarray:
        """Points in the data's own units, about its mean."""
        if self._rotated:
            return self._rows.combined((points @ self._inverse()).T)
        return points * self._unit

    def projected(self, points: np.ndarray) -> np.ndarray:
        return (points @ self._view + self._origin).astype(np.float32)

    def _inverse(self) -> np.ndarray:
        """Of `samples`, whose columns are orthogonal."""
        return (self.samples / np.maximum((self.samples**2).sum(axis=0), 1e-300)).T


def _factor(gram: np.ndarray) -> np.ndarray:
    values, vectors = np.linalg.eigh(gram)
    kept = values >= NULL_VARIANCE * values[-1]
    return vectors[:, kept] * np.sqrt(values[kept])
