"""What one partition says about itself."""

import numpy as np

NOISE = -1
LEFT_OUT = -2  # of a subsample: the run never saw it


def count_clusters(partition: np.ndarray) -> int:
    """The clusters that hold a sample. Noise is never a cluster."""
    return int(np.count_nonzero(np.bincount(partition[partition >= 0])))


def noise_share(partition: np.ndarray) -> float:
    return float(np.mean(partition[partition != LEFT_OUT] == NOISE))


def is_degenerate(partition: np.ndarray) -> bool:
    """All noise, or one cluster. Such runs agree with each other perfectly, and mean nothing."""
    return count_clusters(partition) < 2
