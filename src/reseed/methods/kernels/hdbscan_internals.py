"""The only use of another library's private names. pyproject.toml bounds its version."""

import numpy as np


def labels_from_tree(edges: np.ndarray, min_cluster_size: int) -> np.ndarray:
    """hdbscan's clusters of a spanning tree, which none of its public functions takes."""
    from hdbscan.hdbscan_ import _tree_to_labels, label

    return _tree_to_labels(None, label(edges[np.argsort(edges[:, 2])]), min_cluster_size)[0]
