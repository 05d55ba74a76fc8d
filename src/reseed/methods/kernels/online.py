"""Kohonen's online rule, run exactly but in blocks.

Inside a block the steps are sequential, yet they need only the block's inner products with
itself and with the prototypes as they stood before it. One matrix product then applies them all.
"""

import numpy as np
from numba import njit

from reseed.lattice import Lattice
from reseed.methods.kernels.codebooks import FLUSHED, Codebook


def train_online(
    codebook: Codebook,
    norms: np.ndarray,
    lattice: Lattice,
    order: np.ndarray,
    sigmas: np.ndarray,
    rates: np.ndarray,
    block: int,
) -> None:
    """Show the samples in `order` to prototypes whose squared norms are `norms`."""
    for start in range(0, len(order), block):
        steps = slice(start, start + block)
        products, inner = codebook.products(order[steps])
        gains, keep = _run_block(
            products, inner, norms, lattice.columns, sigmas[steps], rates[steps]
        )
        codebook.absorb(order[steps], gains, keep)


@njit(cache=True, fastmath=True)
def _run_block(
    products: np.ndarray,
    inner: np.ndarray,
    norms: np.ndarray,
    columns: int,
    sigmas: np.ndarray,
    rates: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Each sample's share in each prototype after the block, and the prototypes' own share."""
    size, n_nodes = products.shape
    gains = np.empty_like(products)
    down, across = np.empty(n_nodes // columns), np.empty(columns)
    for t in range(size):
        product, gain, own = products[t], gains[t], inner[t, t]
        _catch_up(product, inner[t], gains[:t])
        winner, lowest = 0, norms[0] - 2 * product[0]
        for m in range(1, n_nodes):
            if norms[m] - 2 * product[m] < lowest:
                winner, lowest = m, norms[m] - 2 * product[m]
        _gaussian(down, winner // columns, sigmas[t])
        _gaussian(across, winner % columns, sigmas[t])
        for i in range(len(down)):
            row, height = gain[i * columns : (i + 1) * columns], rates[t] * down[i]
            for j in range(columns):
                row[j] = height * across[j]
        for m in range(n_nodes):
            g = gain[m]
            norms[m] = (1 - g) ** 2 * norms[m] + 2 * g * (1 - g) * product[m] + g * g * own

    keep = np.ones(n_nodes)
    for t in range(size - 1, -1, -1):
        gain = gains[t]
        for m in range(n_nodes):
            g, left = gain[m], keep[m]
            gain[m] = g * left
            keep[m] = left * (1 - g) if left > FLUSHED else 0.0
    return gains, keep


@njit(cache=True, fastmath=True, inline="always")
def _catch_up(product: np.ndarray, inner: np.ndarray, gains: np.ndarray) -> None:
    """Apply the block's earlier steps to one sample's products with the prototypes."""
    in_fours = len(gains) // 4 * 4  # four steps per pass over `product` save most of the writes
    for s in range(0, in_fours, 4):
        g0, g1, g2, g3 = gains[s], gains[s + 1], gains[s + 2], gains[s + 3]
        x0, x1, x2, x3 = inner[s], inner[s + 1], inner[s + 2], inner[s + 3]
        for m in range(len(product)):
            p = product[m]
            p += g0[m] * (x0 - p)
            p += g1[m] * (x1 - p)
            p += g2[m] * (x2 - p)
            product[m] = p + g3[m] * (x3 - p)
    for s in range(in_fours, len(gains)):
        g0, x0 = gains[s], inner[s]
        for m in range(len(product)):
            product[m] += g0[m] * (x0 - product[m])


@njit(cache=True, inline="always")
def _gaussian(out: np.ndarray, centre: int, sigma: float) -> None:
    """By a recurrence, which costs one exponential in place of one per node."""
    ratio = np.exp(-1 / max(2 * sigma * sigma, FLUSHED))
    height, ratio_step = 1.0, ratio * ratio
    for distance in range(max(centre + 1, len(out) - centre)):
        if centre + distance < len(out):
            out[centre + distance] = height
        if distance <= centre:
            out[centre - distance] = height
        height = height * ratio if height > FLUSHED else 0.0
        ratio *= ratio_step
