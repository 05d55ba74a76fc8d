"""The samples of each node, summed. A batch map's prototypes are blends of these sums."""

from collections.abc import Iterator
from typing import Protocol

import numpy as np
from scipy.sparse import csr_array

from reseed.geometry import Geometry, spans
from reseed.methods.kernels.neighbourhood import Blend
from reseed.methods.kernels.sums import move_samples

CACHED_CELLS = 2**17

Products = Iterator[tuple[slice, np.ndarray]]


class Pools(Protocol):
    member: np.ndarray  # (n_samples,)
    sums: np.ndarray  # a row for each node

    def regroup(self, member: np.ndarray) -> None:
        """Put each sample in the pool of this node; -1 leaves a sample out, at the start."""

    def inner_products(self) -> np.ndarray:
        """(n_nodes, n_nodes): of the sums with each other."""

    def products(self, blend: Blend) -> Products:
        """Pieces of (n_nodes, n_samples): the blended sums' inner products with the samples."""


class GramPools:
    """Sums known only by their inner products. An epoch costs n_samples for each that moves."""

    def __init__(self, geometry: Geometry, n_nodes: int) -> None:
        self.gram, self.member = geometry.gram, np.full(geometry.n_samples, -1, np.int32)
        self.sums = np.zeros((n_nodes, geometry.n_samples))

    def regroup(self, member: np.ndarray) -> None:
        move_samples(self.gram, self.sums, self.member, member)
        self.member = member

    def inner_products(self) -> np.ndarray:
        members = membership(self.member, len(self.sums))
        return np.array([members @ row for row in self.sums])

    def products(self, blend: Blend) -> Products:
        for piece in spans(len(self.gram), len(self.sums), CACHED_CELLS):
            yield piece, blend(self.sums[:, piece])


class RowPools:
    """Sums as vectors. An epoch costs n_samples x n_nodes x n_features."""

    def __init__(self, geometry: Geometry, n_nodes: int) -> None:
        self.rows, self.member = geometry.centred, np.full(geometry.n_samples, -1, np.int32)
        self.sums = np.zeros((n_nodes, geometry.n_features))

    def regroup(self, member: np.ndarray) -> None:
        moved = np.flatnonzero(member != self.member)
        gained, lost = (membership(nodes[moved], len(self.sums)) for nodes in (member, self.member))
        self.sums += self.rows.combined((gained - lost).T.tocsr(), moved)
        self.member = member

    def inner_products(self) -> np.ndarray:
        return self.sums @ self.sums.T

    def products(self, blend: Blend) -> Products:
        blended = blend(self.sums)
        for piece in spans(len(self.member), max(blended.shape)):
            yield piece, blended @ self.rows[piece].T


def membership(member: np.ndarray, n_nodes: int) -> csr_array:
    """(n_nodes, n_samples): 1 where the sample is in the node's pool."""
    placed = np.flatnonzero(member >= 0)
    return csr_array((np.ones(len(placed)), (member[placed], placed)), (n_nodes, len(member)))
