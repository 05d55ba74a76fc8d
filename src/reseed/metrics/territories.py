"""The areas of a map: those that classes hold, and the basins of its U-matrix."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from reseed.lattice import Lattice


class Territories(NamedTuple):
    """For each class; NaN if it dominates no node."""

    coherence: np.ndarray  # the share of its nodes that lie in its largest connected piece
    aspect_ratio: np.ndarray  # the long side of that piece's bounding box over the short one


def territories(dominant: np.ndarray, n_classes: int, lattice: Lattice) -> Territories:
    """A class's territory is the nodes that it dominates. Nodes connect along edges only."""
    piece = _pieces(dominant, lattice)
    coherence, aspect_ratio = np.full((2, n_classes), np.nan)
    for held in np.unique(dominant[dominant >= 0]):
        sizes = np.bincount(piece[dominant == held])
        sides = lattice.extent(piece == sizes.argmax())
        coherence[held], aspect_ratio[held] = sizes.max() / sizes.sum(), sides.max() / sides.min()
    return Territories(coherence, aspect_ratio)


def regions(counts: np.ndarray, dominant: np.ndarray, lattice: Lattice) -> tuple[np.ndarray, ...]:
    """A map calibrated with labels, from its `Dominance`.

    An empty node goes to the class of the nearest occupied one. Returns each node's class; for
    each class, the nodes of its piece that holds most of its samples; and how many that is.
    """
    owner, empty, occupied = dominant.copy(), *map(np.flatnonzero, (dominant < 0, dominant >= 0))
    owner[empty] = dominant[occupied[lattice.distances(empty[:, None], occupied).argmin(axis=1)]]
    piece = _pieces(owner, lattice)
    held = np.zeros((piece.max() + 1, counts.shape[1]), int)
    np.add.at(held, (piece, owner), counts[np.arange(len(owner)), owner])
    return owner, piece == held.argmax(axis=0)[:, None], held.max(axis=0)


def basins(u_matrix: np.ndarray, lattice: Lattice) -> np.ndarray:
    """Each node's territory without labels: the hollow that it reaches by always stepping down."""
    height, links = u_matrix.ravel(), lattice.links(corners=True)
    rank = np.argsort(by_height := np.argsort(height, kind="stable"))
    lowest = rank.copy()
    np.minimum.at(lowest, links.ravel(), rank[links[:, ::-1].ravel()])
    return _components(np.arange(len(height)), by_height[lowest], lattice)


def _pieces(owner: np.ndarray, lattice: Lattice) -> np.ndarray:
    links = lattice.links(corners=False)
    a, b = links[owner[links[:, 0]] == owner[links[:, 1]]].T
    return _components(a, b, lattice)


def _components(a: np.ndarray, b: np.ndarray, lattice: Lattice) -> np.ndarray:
    graph = coo_array((np.ones(len(a)), (a, b)), (lattice.n_nodes, lattice.n_nodes))
    return connected_components(graph, directed=False)[1]
