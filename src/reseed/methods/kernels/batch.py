"""The epochs of a batch map: each node moves to a mean of the samples around it."""

from functools import partial

import numpy as np

from reseed.geometry import Geometry
from reseed.geometry.device import Array
from reseed.lattice import Lattice
from reseed.methods.kernels.nearest import Matches, joined, match, nearest_stretched
from reseed.methods.kernels.neighbourhood import Blend, gaussian_mean, without_own_pull
from reseed.methods.kernels.pools import GramPools, Pools, RowPools
from reseed.methods.kernels.sums import membership

LEAST_SPREAD = 1e-3  # as a share of the mean squared distance


class BatchMap:
    """A map in training, and at its end the `Prototypes` that it has reached."""

    def __init__(self, geometry: Geometry, lattice: Lattice, member: np.ndarray) -> None:
        """`member` is each sample's first node, or -1 to give it the nearest."""
        self.geometry, self.lattice = geometry, lattice
        flops_per_sample = geometry.n_features * lattice.n_nodes / geometry.device.speedup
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
        self._surveys: dict[float, Matches] = {}  # of the members that this epoch leaves, by width
        squared = np.where(self.held, self.inner_products.diagonal(), np.inf)
        if not sigma:
            self.member = self.pools.nearest(self.blend, squared)
            return
        device = self.pools.device
        norms = device.put(squared)
        stretch = device.put(without_own_pull(self.blend(np.eye(self.lattice.n_nodes))))
        sample_norms = self.geometry.squared_norms

        def search(piece: slice, products: Array) -> tuple[np.ndarray, np.ndarray]:
            own = sample_norms[piece], stretch, self.member[piece]
            return nearest_stretched(products, norms, *own, device)

        found = zip(*self.pools.each(self.blend, search), strict=True)
        self.member, self.distances = map(np.concatenate, found)

    def place(self, sigma: float) -> None:
        """The nodes become the `blend` of the pools. With no width, only those that are `held`.

        A pool weighs by the root of its samples' mean squared distance, which draws nodes out of
        dense regions, where a plain map spends most of them, towards sparse ones.
        """
        self.sigma = sigma
        self.pools.regroup(self.member)
        members = membership(self.member, self.lattice.n_nodes)
        counts = members.sum(axis=1)
        self.held = (counts > 0) | (sigma > 0)
        self.blend: Blend = partial(np.multiply, 1 / np.maximum(counts, 1)[:, None])
        if sigma:
            spread = members @ self.distances / np.maximum(counts, 1) / (self.distances.mean() or 1)
            self.blend = gaussian_mean(self.lattice, sigma, np.sqrt(spread + LEAST_SPREAD), counts)
        self.inner_products = self.blend(
            np.ascontiguousarray(self.blend(self.pools.inner_products()).T)
        )

    def survey(self) -> tuple[Matches, np.ndarray]:
        if self.sigma not in self._surveys:
            device = self.pools.device
            norms = device.put(self.inner_products.diagonal().copy())
            pieces = self.pools.each(self.blend, lambda _, products: match(products, norms, device))
            self._surveys[self.sigma] = joined(pieces)
        return self._surveys[self.sigma], self.inner_products

    def vectors(self, features: np.ndarray | None = None) -> np.ndarray:
        rows, members = self.geometry.centred, membership(self.member, self.lattice.n_nodes)
        rows = rows if features is None else rows.narrowed(features)
        return rows.mean + self.blend(rows.combined(members.T))
