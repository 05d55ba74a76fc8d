"""Agglomerative hierarchical clustering."""

import numpy as np
from scipy.cluster import hierarchy

from reseed.errors import DoesNotFit, ReseedError, named
from reseed.geometry import Geometry
from reseed.geometry.distances import correlation_distances, euclidean_distances
from reseed.memory import require_memory
from reseed.methods.base import Clusterer
from reseed.methods.settings import require_clusters, require_samples

__all__ = ["Hierarchical"]

CHOICES = {"linkage": ("average", "complete", "ward"), "distance": ("correlation", "euclidean")}
MAX_SAMPLES = 10_000
BYTES_PER_PAIR = 32  # four N x N arrays at the peak
LEAST_CORRELATED = 3  # over two features every correlation is 1 or -1


class Hierarchical(Clusterer):
    """Hierarchical clustering: the nearest two groups are merged until `n_clusters` are left.

    It gives the partition of SciPy's `linkage` and `fcluster`, and takes no seed. It holds the
    distances between all pairs, and so takes at most 10,000 samples.

    Parameters
    ----------
    n_clusters : int, default=8
        The number of clusters. There are fewer if merges tie at the cut, as copies of a sample do.
    linkage : {"average", "complete", "ward"}, default="average"
        How far apart two groups are: by the mean or the largest distance between their samples, or
        by how much their merging adds to the variance. Average linkage leaves outliers in clusters
        of their own, and Ward's favours clusters of similar size.
    distance : {"correlation", "euclidean"}, default="correlation"
        Correlation distance is one minus Pearson's r between two samples, so a sample's overall
        level and spread do not count. Ward's linkage then works on the standardised samples.

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
        The cluster of each sample.
    linkage_matrix_ : ndarray of shape (n_samples - 1, 4)
        The merges, as `scipy.cluster.hierarchy.dendrogram` takes them.
    n_features_in_ : int
        The number of features that `fit` saw.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if `X` had columns that are all named by strings.

    References
    ----------
    Müllner (2011), "Modern hierarchical, agglomerative clustering algorithms".

    Examples
    --------
    >>> from reseed import Hierarchical
    >>> rising_and_falling = [[1, 2, 3], [10, 20, 31], [3, 2, 1], [31, 20, 10]]
    >>> Hierarchical(2).fit_predict(rising_and_falling).tolist()
    [0, 0, 1, 1]
    """

    version = 1

    def __init__(
        self, n_clusters: int = 8, *, linkage: str = "average", distance: str = "correlation"
    ) -> None:
        self.n_clusters = n_clusters
        self.linkage = linkage
        self.distance = distance

    def _check_settings(self, n_samples: int, n_features: int) -> None:
        for name, choices in CHOICES.items():
            if (value := getattr(self, name)) not in choices:
                raise ReseedError(
                    f"{named(name)}={value!r} is not allowed. Use {' or '.join(choices)}."
                )
        require_samples("Hierarchical clustering", n_samples, 2, MAX_SAMPLES)
        require_clusters("n_clusters", self.n_clusters, n_samples)
        if self.distance == "correlation" and n_features < LEAST_CORRELATED:
            raise DoesNotFit(
                f"A correlation between samples takes at least {LEAST_CORRELATED} features, and "
                f"the data has {n_features}.",
                f"Set {named('distance')} to euclidean.",
            )
        what = f"Hierarchical clustering of {n_samples:,} samples"
        require_memory(what, BYTES_PER_PAIR * n_samples**2, "Choose another method.")

    @property
    def n_prototypes(self) -> int:
        return self.n_clusters

    def _fit(self, geometry: Geometry) -> None:
        name = f"{self.linkage} linkage of {self.distance} distances"
        self.linkage_matrix_ = np.array(geometry.remember(name, lambda: self._merges(geometry)))
        self.labels_ = hierarchy.fcluster(self.linkage_matrix_, self.n_clusters, "maxclust") - 1

    def _merges(self, geometry: Geometry) -> np.ndarray:
        if self.distance == "euclidean":
            return hierarchy.linkage(euclidean_distances(geometry), self.linkage)
        distances = correlation_distances(geometry)
        if self.linkage == "ward":  # which holds only for Euclidean distances, as these are
            distances = np.sqrt(2 * distances)
        return hierarchy.linkage(distances, self.linkage)
