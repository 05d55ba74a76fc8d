"""Holding the clusters of any method to the evidence that `AutoCluster` asks of its own."""

import numpy as np
from sklearn.metrics import pairwise_distances_argmin

from reseed.geometry import Geometry
from reseed.methods.auto.borders import FOLDS
from reseed.methods.auto.evidence import Neighbourhood
from reseed.methods.auto.projection import Projection
from reseed.methods.auto.views import dithered


class Valleys:
    """Of one matrix, in the coordinates in which `AutoCluster` compares its samples."""

    def __init__(self, X: np.ndarray) -> None:
        scores = Projection.of(Geometry(X, device="cpu"))(X)
        self.points = dithered(scores)

    def __call__(self, partition: np.ndarray) -> list[int]:
        """The clusters that a valley parts from their closest neighbour."""
        _, of_sample, sizes = np.unique(partition, return_inverse=True, return_counts=True)
        points, placed = self.points, (partition >= 0) & (sizes[of_sample] >= FOLDS)
        clusters, own = np.unique(partition[placed], return_inverse=True)
        labels = np.empty(len(points), int)
        labels[placed] = own
        if not placed.all():  # without noise and strays, any cluster would seem to lie apart
            labels[~placed] = own[pairwise_distances_argmin(points[~placed], points[placed])]
        return list(clusters[Neighbourhood(points, labels, labels[None]).stand_alone()])
