"""How often several partitions put two samples together."""

import numpy as np
from numba import njit


@njit(cache=True)
def by_coassignment(labels: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each pair of samples, in SciPy's condensed order, `values[the runs that join them]`.

    `labels` is (n_samples, n_runs), and a negative one joins nothing. Looking the values up spares
    a second array of all pairs, which can take gigabytes.
    """
    n_samples, n_runs = labels.shape
    pairs = np.empty(n_samples * (n_samples - 1) // 2, values.dtype)
    pair = 0
    for i in range(n_samples):
        for j in range(i + 1, n_samples):
            together = 0
            for run in range(n_runs):
                together += (labels[i, run] == labels[j, run]) & (labels[i, run] >= 0)
            pairs[pair] = values[together]
            pair += 1
    return pairs
