"""Whether a class holds one piece of a map, or many."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from reseed.lattice import Lattice
from reseed.metrics.coverage import dominant_classes


class Territories(NamedTuple):
    """For each class; NaN if it dominates no node."""

    coherence: np.ndarray  # the share of its nodes that lie in its largest connected piece
    aspect_ratio: np.ndarray  # the long side of that piece's bounding box over the short one


def territories(labels: np.ndarray, nodes: np.ndarray, lattice: Lattice) -> Territories:
    """A class's territory is the nodes that it dominates. Nodes connect along edges only."""
    counts, owner, _ = dominant_classes(labels, nodes, lattice.n_nodes)
    links = lattice.links(corners=False)
    a, b = links[owner[links[:, 0]] == owner[links[:, 1]]].T
    graph = coo_array((np.ones(len(a)), (a, b)), (lattice.n_nodes, lattice.n_nodes))
    piece = connected_components(graph, directed=False)[1]

    coherence, aspect_ratio = np.full((2, counts.shape[1]), np.nan)
    positions = lattice.positions
    for held in np.unique(owner[owner >= 0]):
        sizes = np.bincount(piece[owner == held])
        sides = np.ptp(positions[piece == sizes.argmax()], axis=0) + 1
        coherence[held], aspect_ratio[held] = sizes.max() / sizes.sum(), sides.max() / sides.min()
    return Territories(coherence, aspect_ratio)
