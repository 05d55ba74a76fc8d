"""HDBSCAN."""

import numpy as np

from reseed.errors import DoesNotFit
from reseed.geometry import Geometry
from reseed.geometry.spanning_tree import reachability_tree
from reseed.methods.base import Clusterer
from reseed.methods.kernels.hdbscan_internals import labels_from_tree
from reseed.methods.settings import require_count, require_samples

__all__ = ["HDBSCAN"]

TREE_FEATURES = 60  # up to here the library searches a tree; above, it compares all pairs
MAX_WIDE_SAMPLES = 25_000


class HDBSCAN(Clusterer):
    """Clusters of high density, as the hdbscan library finds them.

    It finds their number itself, takes no seed, and leaves samples in sparse regions as noise.

    Parameters
    ----------
    min_cluster_size : int, default=5
        A smaller group is noise, or part of a larger cluster.
    min_samples : int or None, default=None
        How many neighbours measure the density around a sample, not counting the sample itself.
        More of them declare more noise. None means `min_cluster_size`.

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
        The cluster of each sample, or -1 for noise.
    n_features_in_ : int
        The number of features that `fit` saw.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if `X` had columns that are all named by strings.

    References
    ----------
    Campello, Moulavi and Sander (2013), "Density-based clustering based on hierarchical density
    estimates".

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn.datasets import make_blobs
    >>> from reseed import HDBSCAN
    >>> X, _ = make_blobs(300, centers=[[0, 0], [20, 0], [0, 20]], random_state=0)
    >>> model = HDBSCAN(20).fit(X)
    >>> np.bincount(model.labels_)
    array([100, 100, 100])
    """

    version = 1

    def __init__(self, min_cluster_size: int = 5, *, min_samples: int | None = None) -> None:
        self.min_cluster_size = min_cluster_size
        self.min_samples = min_samples

    def _check_settings(self, n_samples: int, n_features: int) -> None:
        require_count("min_cluster_size", self.min_cluster_size, 1_000_000, least=2)
        if self.min_samples is not None:
            require_count("min_samples", self.min_samples, 1_000_000)
        setting = f"min_cluster_size={self.min_cluster_size}"
        require_samples(setting, n_samples, least=2 * self.min_cluster_size)  # for two clusters
        if n_features > TREE_FEATURES and n_samples > MAX_WIDE_SAMPLES:
            raise DoesNotFit(
                f"With more than {TREE_FEATURES} features HDBSCAN compares all pairs, and takes at "
                f"most {MAX_WIDE_SAMPLES:,} samples. The data has {n_samples:,}.",
                "Reduce it to 50 principal components first (in a study, data.pca=50).",
            )

    def _fit(self, geometry: Geometry) -> None:
        import hdbscan

        # Given distances, the library would hold five N x N matrices to find this tree.
        min_samples = min(self.min_samples or self.min_cluster_size, geometry.n_samples - 1)
        is_wide = geometry.n_features > TREE_FEATURES
        if is_wide and (edges := reachability_tree(geometry, min_samples)) is not None:
            self.labels_ = labels_from_tree(edges, self.min_cluster_size)
        else:
            model = hdbscan.HDBSCAN(self.min_cluster_size, self.min_samples)
            self.labels_ = model.fit_predict(geometry.X.astype(np.float64))  # it must be writable
