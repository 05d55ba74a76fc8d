"""What one partition says about itself."""

import numpy as np

NOISE = -1


def count_clusters(partition: np.ndarray) -> int:
    """The clusters that hold a sample. Noise is never a cluster."""
    return int(np.count_nonzero(np.bincount(partition[partition != NOISE])))


def is_degenerate(partition: np.ndarray) -> bool:
    """All noise, or one cluster. Such runs agree with each other perfectly, and mean nothing."""
    return count_clusters(partition) < 2
