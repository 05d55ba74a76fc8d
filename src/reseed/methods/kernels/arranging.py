"""Laying clusters out on a lattice, one to a node, so that like ones lie side by side."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from reseed.lattice import Lattice
from reseed.methods.kernels.neighbourhood import gaussian_smoother, leave_one_out_factor

# The cheapest assignment takes cubic time, so only the last epochs of smaller maps get it.
EXACT_EPOCHS, MOST_EXACT = 3, 1024


def arrange(
    inner_products: np.ndarray,
    sizes: np.ndarray,
    lattice: Lattice,
    sigmas: np.ndarray,
    rng: np.random.RandomState,
) -> np.ndarray:
    """Each cluster's node, from the inner products of their means. Some may be empty.

    It is the batch map's rule with whole clusters for samples, except that no two share a node.
    """
    held, nodes = np.flatnonzero(sizes), rng.permutation(lattice.n_nodes)
    for left, sigma in zip(range(len(sigmas), 0, -1), sigmas, strict=True):
        cluster = np.argsort(nodes)
        smooth = gaussian_smoother(lattice, sigma, sizes[cluster], np.ones(lattice.n_nodes))
        shares = smooth(np.eye(lattice.n_nodes))
        products = smooth(inner_products[np.ix_(cluster, cluster)])
        norms = (products * shares).sum(axis=1, keepdims=True)
        distances = norms - 2 * products + inner_products.diagonal()[cluster]
        costs = (distances * leave_one_out_factor(shares)).T[nodes[held]] * sizes[held, None]
        exactly = left <= EXACT_EPOCHS and len(costs) <= MOST_EXACT
        chosen = linear_sum_assignment(costs)[1] if exactly else _greedily(costs)
        nodes[sizes == 0], nodes[held] = np.setdiff1d(nodes, chosen), chosen
    return nodes


def _greedily(costs: np.ndarray) -> np.ndarray:
    """Each row takes its cheapest free column, first the rows that have most to lose."""
    chosen, taken = np.empty(len(costs), int), np.zeros(costs.shape[1])
    for row in np.argsort(costs.min(axis=1) - costs.mean(axis=1)):
        chosen[row] = (costs[row] + taken).argmin()
        taken[chosen[row]] = np.inf
    return chosen
