"""The epochs of a batch map: each node moves to a mean of the samples around it."""

import numpy as np
from numba import njit

from reseed.geometry import Geometry
from reseed.lattice import Lattice
from reseed.methods.kernels.nearest import Matches, match
from reseed.methods.kernels.neighbourhood import Blend, gaussian_blend, without_own_pull
from reseed.methods.kernels.pools import GramPools, Pools, RowPools, membership

LEAST_SPREAD = 1e-3  # as a share of the mean squared distance


class BatchMap:
    """A map in training, and at its end the `Prototypes` that it has reached."""

    def __init__(self, geometry: Geometry, lattice: Lattice, member: np.ndarray) -> None:
        """`member` is each sample's first node, or -1 to give it the nearest."""
        self.geometry, self.lattice = geometry, lattice
        flops_per_sample = geometry.n_features * lattice.n_nodes
        on_gram = geometry.uses_gram and 2 * geometry.n_samples < flops_per_sample
        self.pools: Pools = (GramPools if on_gram else RowPools)(geometry, lattice.n_nodes)
        self.member = member
        self.distances = np.ones(geometry.n_samples)  # squared, in the last epoch with a width
        self.epoch(0)

    def renumber(self, nodes: np.ndarray) -> None:
        """Move the samples of each node m to `nodes[m]`."""
        nodes = nodes.astype(np.int32)
        self.member, self.pools.member = nodes[self.member], nodes[self.pools.member]
        self.pools.sums = self.pools.sums[np.argsort(nodes)]

    def epoch(self, sigma: float) -> None:
        """Place the nodes, then give each sample its nearest. With no width this is K-means.

        With one, a sample is measured against each node as it would lie without that sample.
        """
        self.place(sigma)
        stretch = np.ones((1, 1))
        if sigma:
            own_share = self.blend(np.eye(self.lattice.n_nodes)) * self.scale[:, None]
            stretch = without_own_pull(own_share)
        member, distances = np.empty_like(self.member), np.full(len(self.member), np.inf)
        norms = np.where(self.scale > 0, self.inner_products.diagonal(), np.inf)
        for piece, products in self.pools.products(self.blend):
            own = self.geometry.squared_norms[piece], self.member[piece] * (sigma > 0)
            found = member[piece], distances[piece]
            _nearest(np.ascontiguousarray(products), 2 * self.scale, norms, stretch, *own, *found)
        self.member, self.distances = member, distances if sigma else self.distances

    def place(self, sigma: float) -> None:
        """Node m becomes `scale[m]` times the `blend` of the pools.

        A pool weighs by the root of its samples' mean squared distance, which draws nodes out of
        dense regions, where a plain map spends most of them, towards sparse ones.
        """
        self.pools.regroup(self.member)
        members = membership(self.member, self.lattice.n_nodes)
        counts = members.sum(axis=1)
        self.blend: Blend = np.asarray
        if sigma:
            spread = members @ self.distances / np.maximum(counts, 1) / (self.distances.mean() or 1)
            weights = np.sqrt(spread + LEAST_SPREAD) * (counts > 0)
            self.blend = gaussian_blend(self.lattice, sigma, weights)
        mass = self.blend(counts[:, None]).ravel()
        self.scale = np.divide(1, mass, out=np.zeros_like(mass), where=mass > 0)
        self.inner_products = self._blended(self._blended(self.pools.inner_products()).T)

    def survey(self) -> tuple[Matches, np.ndarray]:
        pieces = ((p * self.scale[:, None]).T for _, p in self.pools.products(self.blend))
        return match(pieces, self.inner_products.diagonal().copy()), self.inner_products

    def vectors(self, features: np.ndarray | None = None) -> np.ndarray:
        rows, members = self.geometry.centred, membership(self.member, self.lattice.n_nodes)
        rows = rows if features is None else rows.narrowed(features)
        return rows.mean + self._blended(rows.combined(members.T.tocsr()))

    def _blended(self, values: np.ndarray) -> np.ndarray:
        return self.blend(values) * self.scale[:, None]


@njit(cache=True, nogil=True)
def _nearest(
    products: np.ndarray,
    slope: np.ndarray,
    norms: np.ndarray,
    stretch: np.ndarray,
    sample_norms: np.ndarray,
    old: np.ndarray,
    member: np.ndarray,
    distances: np.ndarray,
) -> None:
    """Squared distances count `stretch[node, the sample's old node]` times, which is 1 or more."""
    for m in range(len(norms)):
        row, offset, factor, times = products[m], norms[m], slope[m], stretch[m % len(stretch)]
        for i in range(len(row)):
            distance = sample_norms[i] + offset - factor * row[i]
            if distance < distances[i]:
                distance = max(distance, 0.0) * times[old[i]]
                if distance < distances[i]:
                    distances[i], member[i] = distance, m
