"""Kohonen's online rule, run exactly but in blocks.

Inside a block the steps are sequential, yet they need only the block's inner products with
itself and with the prototypes as they stood before it. One matrix product then applies them all.
"""

from contextlib import nullcontext

import numpy as np
from numba import njit

from reseed.geometry.codebooks import FLUSHED, SHORT_BLOCK, Codebook
from reseed.lattice import Lattice
from reseed.parallel import one_blas_thread

SIGNLESS = 2**63 - 1


def train_online(
    codebook: Codebook,
    norms: np.ndarray,
    lattice: Lattice,
    order: np.ndarray,
    sigmas: np.ndarray,
    rates: np.ndarray,
) -> None:
    """Show the samples in `order` to prototypes whose squared norms are `norms`."""
    layout, block = (lattice.raised, lattice.pitch, lattice.toroidal), codebook.block
    # The products of a short block are done before a second thread would have woken.
    with one_blas_thread() if block == SHORT_BLOCK else nullcontext():
        for start in range(0, len(order), block):
            steps = slice(start, start + block)
            products, inner = codebook.products(order[steps])
            gains, keep = _run_block(products, inner, norms, *layout, sigmas[steps], rates[steps])
            codebook.absorb(order[steps], gains, keep)


@njit(cache=True, fastmath=True)
def _run_block(
    products: np.ndarray,
    inner: np.ndarray,
    norms: np.ndarray,
    raised: np.ndarray,
    pitch: float,
    toroidal: bool,
    sigmas: np.ndarray,
    rates: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Each sample's share in each prototype after the block, and the prototypes' own share."""
    size, n_nodes = products.shape
    gains = np.empty_like(products)
    rows, columns = n_nodes // len(raised), len(raised)
    by_half_rows, by_columns = np.empty(2 * rows), np.empty(columns)
    scores = np.empty(n_nodes)
    level, shifted = np.empty(columns), np.empty(columns)
    for t in range(size):
        product, gain, own = products[t], gains[t], inner[t, t]
        _catch_up(product, inner[t], gains[:t])
        top, left = divmod(_winner(product, norms, scores), columns)
        _gaussian(by_half_rows, 2 * sigmas[t])
        _gaussian(by_columns, sigmas[t] / pitch)
        for j in range(columns):
            across = rates[t] * by_columns[_apart(j - left, columns, toroidal)]
            shifted[j] = across * raised[j]
            level[j] = across - shifted[j]
        for i in range(rows):
            row, below = gain[i * columns : (i + 1) * columns], 2 * (i - top) + raised[left]
            at_level = by_half_rows[_apart(below, 2 * rows, toroidal)]
            at_shift = by_half_rows[_apart(below - 1, 2 * rows, toroidal)]
            for j in range(columns):
                row[j] = at_level * level[j] + at_shift * shifted[j]
        for m in range(n_nodes):
            g = gain[m]
            norms[m] = (1 - g) ** 2 * norms[m] + 2 * g * (1 - g) * product[m] + g * g * own

    keep = np.ones(n_nodes)
    for t in range(size - 1, -1, -1):
        gain = gains[t]
        for m in range(n_nodes):
            g, kept = gain[m], keep[m]
            gain[m] = g * kept
            keep[m] = kept * (1 - g) if kept > FLUSHED else 0.0
    return gains, keep


@njit(cache=True, inline="always")
def _winner(product: np.ndarray, norms: np.ndarray, scores: np.ndarray) -> int:
    """The first of the nearest nodes. Only minima of integers run on many values at once."""
    for m in range(len(norms)):
        scores[m] = norms[m] - 2 * product[m]
    keys, lowest, winner = scores.view(np.int64), SIGNLESS, len(norms)
    for m in range(len(keys)):
        keys[m] ^= (keys[m] >> 63) & SIGNLESS  # now in the order of the scores
        lowest = min(lowest, keys[m])
    for m in range(len(keys)):
        winner = min(winner, m if keys[m] == lowest else len(keys))
    return winner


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
def _apart(steps: int, period: int, toroidal: bool) -> int:
    return min(abs(steps), period - abs(steps)) if toroidal else abs(steps)


@njit(cache=True, inline="always")
def _gaussian(out: np.ndarray, sigma: float) -> None:
    """At 0, 1, 2... by a recurrence, which costs one exponential in place of one per node."""
    ratio = np.exp(-1 / max(2 * sigma * sigma, FLUSHED))
    height, ratio_step = 1.0, ratio * ratio
    for distance in range(len(out)):
        out[distance] = height
        height = height * ratio if height > FLUSHED else 0.0
        ratio *= ratio_step
