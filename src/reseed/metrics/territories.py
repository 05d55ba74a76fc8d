"""Whether a class holds one piece of a map, or many."""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import distance_transform_edt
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
    piece = _pieces(owner, lattice)

    coherence, aspect_ratio = np.full((2, counts.shape[1]), np.nan)
    positions = lattice.positions
    for held in np.unique(owner[owner >= 0]):
        sizes = np.bincount(piece[owner == held])
        sides = np.ptp(positions[piece == sizes.argmax()], axis=0) + 1
        coherence[held], aspect_ratio[held] = sizes.max() / sizes.sum(), sides.max() / sides.min()
    return Territories(coherence, aspect_ratio)


def regions(counts: np.ndarray, dominant: np.ndarray, lattice: Lattice) -> tuple[np.ndarray, ...]:
    """A map calibrated with labels, from its `dominant_classes`.

    An empty node goes to the class of the nearest occupied one. Returns each node's class; for
    each class, the nodes of its piece that holds most of its samples; and how many that is.
    """
    empty = dominant.reshape(lattice.shape) < 0
    nearest = distance_transform_edt(empty, return_distances=False, return_indices=True)
    owner = dominant.reshape(lattice.shape)[tuple(nearest)].ravel()
    piece = _pieces(owner, lattice)
    held = np.zeros((piece.max() + 1, counts.shape[1]), int)
    np.add.at(held, (piece, owner), counts[np.arange(len(owner)), owner])
    return owner, piece == held.argmax(axis=0)[:, None], held.max(axis=0)


def _pieces(owner: np.ndarray, lattice: Lattice) -> np.ndarray:
    links = lattice.links(corners=False)
    a, b = links[owner[links[:, 0]] == owner[links[:, 1]]].T
    graph = coo_array((np.ones(len(a)), (a, b)), (lattice.n_nodes, lattice.n_nodes))
    return connected_components(graph, directed=False)[1]
