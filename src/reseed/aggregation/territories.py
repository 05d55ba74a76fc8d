"""The territories of a configuration's typical map."""

import numpy as np

from reseed import metrics
from reseed.aggregation.configuration import Configuration
from reseed.tracking import DataRecord


def node_territories(c: Configuration, data: DataRecord) -> tuple[np.ndarray, list[str]]:
    """Each node's territory, or -1, and their names: classes, or without labels numbered basins."""
    shown = c.representative
    assert shown.lattice
    if data.labels is not None:
        dominance = metrics.Classes(data.labels).dominance(c.partition, shown.lattice.n_nodes)
        return dominance.dominant, data.classes
    basins = metrics.basins(shown.exhibits["u_matrix"], shown.lattice)
    return basins, [str(number) for number in range(basins.max() + 1)]


def sample_territories(c: Configuration, data: DataRecord) -> tuple[np.ndarray, list[str]]:
    owners, names = node_territories(c, data)
    return np.where(c.partition >= 0, owners[c.partition], c.partition), names
