"""Smoothing the nodes' values over a lattice, with a Gaussian neighbourhood kernel."""

import numpy as np

from reseed.geometry.voronoi import Smoother
from reseed.lattice import Lattice

FAINTEST = 1e-100  # so that a node far from every sample is still a mean of samples
MOST_OWN_SHARE = 0.5


def gaussian_smoother(
    lattice: Lattice, sigma: float, weights: np.ndarray, counts: np.ndarray
) -> Smoother:
    """From sums of `counts` items to each node's mean of all the items.

    An item of node c weighs `weights[c]` times the Gaussian of c's distance.

    A Gaussian is one factor across times one down, so this costs rows + columns for each value
    in place of rows x columns. Raised and level columns differ in their factor down.
    """

    def factor(difference: np.ndarray, axis: int) -> np.ndarray:
        exponent = (lattice.apart(difference, axis) / max(sigma, FAINTEST)) ** 2 / 2
        return np.exp(-np.minimum(exponent, -np.log(FAINTEST)))

    row, column = np.arange(lattice.rows), np.arange(lattice.columns) * lattice.pitch
    across, stride = factor(column[:, None] - column, 1), 1 + lattice.hexagonal
    parts, weights = [], weights * (counts > 0)  # what an emptied sum holds is rounding error
    for first in range(min(stride, lattice.columns)):
        own = slice(first, None, stride)
        rise = (lattice.raised - lattice.raised[first])[:, None, None] / 2
        weighted = across[:, own] * weights.reshape(lattice.rows, 1, -1)[:, :, own]
        parts.append((own, weighted, factor(row[:, None] - row - rise, 0)))

    def total(values: np.ndarray) -> np.ndarray:
        grid = values.reshape(*lattice.shape, -1)
        first, *others = (
            down @ (weighted @ grid[:, own]).swapaxes(0, 1) for own, weighted, down in parts
        )
        return sum(others, first).swapaxes(0, 1)

    scale = 1 / total(counts)
    return lambda values: np.multiply(total(values), scale, order="C").reshape(values.shape)


def leave_one_out_factor(own_share: np.ndarray) -> np.ndarray:
    """How many times farther, squared, a sample would lie from a node that it had no share in.

    Among many features a sample's own share would otherwise hold it wherever it first fell.
    """
    return (1 - np.minimum(own_share, MOST_OWN_SHARE)) ** -2
