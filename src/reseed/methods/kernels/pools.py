"""The samples of each node, summed. A batch map's prototypes are blends of these sums."""

from collections.abc import Callable
from typing import Protocol, TypeVar

import numpy as np

from reseed.geometry import Geometry, spans
from reseed.geometry.device import CPU, Array, Device
from reseed.methods.kernels.nearest import match, nearest_with_lead
from reseed.methods.kernels.neighbourhood import Blend
from reseed.methods.kernels.sums import by_cluster, move_rows, move_samples

Result = TypeVar("Result")


class Pools(Protocol):
    member: np.ndarray  # (n_samples,)
    sums: np.ndarray  # a row for each node
    device: Device  # on which the products are

    def regroup(self, member: np.ndarray) -> None:
        """Put each sample in the pool of this node; -1 leaves a sample out, at the start."""

    def inner_products(self) -> np.ndarray:
        """(n_nodes, n_nodes): of the sums with each other."""

    def each(self, blend: Blend, use: Callable[[slice, Array], Result]) -> list[Result]:
        """`use(piece, products)` for the blended sums' products with each piece of the samples."""

    def nearest(self, blend: Blend, norms: np.ndarray) -> np.ndarray:
        """Each sample's nearest of the blended sums that have a finite squared norm."""


class GramPools:
    """Sums known only by their inner products. An epoch costs n_samples for each that moves."""

    device = CPU

    def __init__(self, geometry: Geometry, n_nodes: int) -> None:
        self.gram, self.member = geometry.gram, np.full(geometry.n_samples, -1, np.int32)
        self.sums = np.zeros((n_nodes, geometry.n_samples))

    def regroup(self, member: np.ndarray) -> None:
        move_samples(self.gram, self.sums, self.member, member)
        self.member = member

    def inner_products(self) -> np.ndarray:
        return by_cluster(self.sums, self.member)

    def each(self, blend: Blend, use: Callable[[slice, Array], Result]) -> list[Result]:
        pieces = spans(len(self.gram), len(self.sums), CPU.piece_cells)
        return CPU.map(lambda piece: use(piece, blend(self.sums[:, piece])), pieces)

    def nearest(self, blend: Blend, norms: np.ndarray) -> np.ndarray:
        return np.concatenate(self.each(blend, lambda _, products: match(products, norms).best))


class RowPools:
    """Sums as vectors. An epoch costs n_samples x n_nodes x n_features."""

    def __init__(self, geometry: Geometry, n_nodes: int) -> None:
        self.rows, self.member = geometry.centred, np.full(geometry.n_samples, -1, np.int32)
        self.sums, self.device = np.zeros((n_nodes, geometry.n_features)), geometry.device
        self.sample_norms = geometry.squared_norms

    def regroup(self, member: np.ndarray) -> None:
        move_rows(self.rows, self.sums, self.member, member)
        self.member = member

    def inner_products(self) -> np.ndarray:
        sums = self.device.put(self.sums)
        return self.device.get(sums @ sums.T)

    def each(self, blend: Blend, use: Callable[[slice, Array], Result]) -> list[Result]:
        blended = self.device.put(blend(self.sums))
        return self.rows.each(lambda piece, block: use(piece, blended @ block.T), len(self.sums))

    def nearest(self, blend: Blend, norms: np.ndarray) -> np.ndarray:
        nodes, every = (
            np.flatnonzero(np.isfinite(norms)).astype(np.int32),
            np.arange(len(self.member)),
        )
        return nodes[
            nearest_with_lead(self.rows, blend(self.sums)[nodes], self.sample_norms, every)[0]
        ]
