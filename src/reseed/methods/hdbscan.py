"""HDBSCAN."""

import numpy as np

from reseed.errors import DoesNotFit
from reseed.geometry import Geometry
from reseed.geometry.geometry import MAX_GRAM_SAMPLES
from reseed.methods.base import Clusterer
from reseed.methods.kernels.spanning_tree import reachability_tree
from reseed.methods.settings import require_count, require_samples

__all__ = ["HDBSCAN"]

TREE_FEATURES = 60  # up to here the library searches a tree; above, it compares all pairs


class HDBSCAN(Clusterer):
    """The hdbscan library's density-based clusters. It takes no seed, and labels noise -1.

    Parameters
    ----------
    min_cluster_size
        Smaller groups are noise, or part of a larger cluster.
    min_samples
        The neighbours that measure a sample's density, by default `min_cluster_size`.
        More of them declare more noise.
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
        if n_features > TREE_FEATURES and n_samples > MAX_GRAM_SAMPLES:
            raise DoesNotFit(
                f"With more than {TREE_FEATURES} features HDBSCAN compares all pairs, and takes at "
                f"most {MAX_GRAM_SAMPLES:,} samples. The data has {n_samples:,}. "
                f"Reduce its features first, as with data.pca=50."
            )

    def _fit(self, geometry: Geometry) -> None:
        import hdbscan
        from hdbscan.hdbscan_ import _tree_to_labels, label

        if geometry.n_features <= TREE_FEATURES or not geometry.uses_gram:
            model = hdbscan.HDBSCAN(self.min_cluster_size, self.min_samples)
            self.labels_ = model.fit_predict(geometry.X.astype(np.float64))  # it must be writable
            return
        # Given distances, the library would hold five N x N matrices to find this tree.
        min_samples = min(self.min_samples or self.min_cluster_size, geometry.n_samples - 1)
        edges = reachability_tree(geometry.gram, min_samples)
        hierarchy = label(edges[np.argsort(edges[:, 2])])
        self.labels_ = _tree_to_labels(None, hierarchy, self.min_cluster_size)[0]
