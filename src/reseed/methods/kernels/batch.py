"""The epochs of a batch map: each node moves to a mean of the samples around it."""

from functools import partial

import numpy as np
from numba import njit

from reseed.geometry import Geometry
from reseed.geometry.device import CPU, Array, Device
from reseed.geometry.matching import Matches, joined, match
from reseed.geometry.voronoi import Smoother, membership, voronoi_sums
from reseed.lattice import Lattice
from reseed.methods.kernels.neighbourhood import gaussian_smoother, leave_one_out_factor

LEAST_SPREAD = 1e-3  # as a share of the mean squared distance


class BatchMap:
    """A map in training, and at its end the `Prototypes` that it has reached."""

    def __init__(self, geometry: Geometry, lattice: Lattice, member: np.ndarray) -> None:
        """`member` is each sample's first node, or -1 to give it the nearest."""
        self.geometry, self.lattice, self.member = geometry, lattice, member
        self.cells = voronoi_sums(geometry, lattice.n_nodes, smoothed=True)
        self.distances = np.ones(geometry.n_samples)  # squared, in the last epoch with a width
        self.epoch(0)

    def renumber(self, nodes: np.ndarray) -> None:
        """Move the samples of each node m to `nodes[m]`."""
        nodes = nodes.astype(np.int32)
        self.member = nodes[self.member]
        self.cells.renumber(nodes)

    def epoch(self, sigma: float) -> None:
        """Place the nodes, then give each sample its nearest. With no width this is K-means.

        With one, a sample is measured against each node as it would lie without that sample.
        """
        self.place(sigma)
        self._bmus: dict[float, Matches] = {}  # of the members that this epoch leaves, by width
        squared = self.inner_products.diagonal().copy()
        if not sigma:
            held = np.flatnonzero(self.counts)
            self.cells.set_centres(held, 1 / self.counts[held], squared[held])
            self.member = held.astype(np.int32)[self.cells.nearest()]
            return
        device, sample_norms = self.cells.device, self.geometry.squared_norms
        norms = device.put(squared)
        stretch = device.put(leave_one_out_factor(self.smooth(np.eye(self.lattice.n_nodes))))

        def search(piece: slice, products: Array) -> tuple[np.ndarray, np.ndarray]:
            own = sample_norms[piece], stretch, self.member[piece]
            return nearest_stretched(products, norms, *own, device)

        found = zip(*self.cells.each(self.smooth, search), strict=True)
        self.member, self.distances = map(np.concatenate, found)

    def place(self, sigma: float) -> None:
        """The nodes become the smoothed Voronoi sums, or with no width their own samples' means.

        A cell weighs by the root of its samples' mean squared distance, which moves nodes out of
        dense regions, where a plain map spends most of them, towards sparse ones.
        """
        self.cells.regroup(self.member)
        members = membership(self.member, self.lattice.n_nodes)
        self.sigma, self.counts = sigma, members.sum(axis=1)
        sizes = np.maximum(self.counts, 1)
        self.smooth: Smoother = partial(np.multiply, 1 / sizes[:, None])
        if sigma:
            spread = members @ self.distances / sizes / (self.distances.mean() or 1)
            weights = np.sqrt(spread + LEAST_SPREAD)
            self.smooth = gaussian_smoother(self.lattice, sigma, weights, self.counts)
        one_side = self.smooth(self.cells.inner_products())
        self.inner_products = self.smooth(np.ascontiguousarray(one_side.T))

    def search_bmus(self) -> tuple[Matches, np.ndarray]:
        if self.sigma not in self._bmus:
            device = self.cells.device
            norms = device.put(self.inner_products.diagonal().copy())
            found = self.cells.each(self.smooth, lambda _, products: match(products, norms, device))
            self._bmus[self.sigma] = joined(found)
        return self._bmus[self.sigma], self.inner_products

    def vectors(self, features: np.ndarray | None = None) -> np.ndarray:
        rows, members = self.geometry.centred, membership(self.member, self.lattice.n_nodes)
        rows = rows if features is None else rows.narrowed(features)
        return rows.mean + self.smooth(rows.combined(members.T))


def nearest_stretched(
    products: Array,
    norms: Array,
    sample_norms: np.ndarray,
    stretch: Array,
    old: np.ndarray,
    device: Device,
) -> tuple[np.ndarray, np.ndarray]:
    """Each sample's node and squared distance, which counts `stretch[node, old node]` times."""
    if device is CPU:
        return _nearest_stretched(np.ascontiguousarray(products), norms, sample_norms, stretch, old)
    distances = (device.put(sample_norms) + norms[:, None] - 2 * products).clip(min=0)
    distances *= stretch[:, device.put(old.astype(np.int64))]
    best = distances.argmin(0)
    lowest = distances[best, device.put(np.arange(len(old)))]
    return device.get(best).astype(np.int32), device.get(lowest)


@njit(cache=True, nogil=True)
def _nearest_stretched(
    products: np.ndarray,
    norms: np.ndarray,
    sample_norms: np.ndarray,
    stretch: np.ndarray,
    old: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    best, lowest = np.zeros(len(old), np.int32), np.full(len(old), np.inf)
    for m in range(len(norms)):
        row, norm, times = products[m], norms[m], stretch[m]
        for i in range(len(old)):
            distance = sample_norms[i] + norm - 2 * row[i]
            if distance < lowest[i]:  # a stretch is 1 or more
                distance = max(distance, 0.0) * times[old[i]]
                if distance < lowest[i]:
                    best[i], lowest[i] = m, distance
    return best, lowest
