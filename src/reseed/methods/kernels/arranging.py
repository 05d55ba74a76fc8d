"""Laying clusters out on a lattice, one to a node, so that like ones lie side by side."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from reseed.lattice import Lattice
from reseed.methods.kernels.neighbourhood import gaussian_mean, without_own_pull

MOST_EXACT = 1024  # the cheapest assignment takes cubic time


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
    for sigma in sigmas:
        cluster = np.argsort(nodes)
        blend = gaussian_mean(lattice, sigma, sizes[cluster], np.ones(lattice.n_nodes))
        shares = blend(np.eye(lattice.n_nodes))
        products = blend(inner_products[np.ix_(cluster, cluster)])
        norms = (products * shares).sum(axis=1, keepdims=True)
        distances = norms - 2 * products + inner_products.diagonal()[cluster]
        costs = (distances * without_own_pull(shares)).T[nodes[held]] * sizes[held, None]
        chosen = linear_sum_assignment(costs)[1] if len(costs) <= MOST_EXACT else _greedily(costs)
        nodes[sizes == 0], nodes[held] = np.setdiff1d(nodes, chosen), chosen
    return nodes


def _greedily(costs: np.ndarray) -> np.ndarray:
    """Each row takes its cheapest free column, first the rows that have most to lose."""
    chosen, taken = np.empty(len(costs), int), np.zeros(costs.shape[1])
    for row in np.argsort(costs.min(axis=1) - costs.mean(axis=1)):
        chosen[row] = (costs[row] + taken).argmin()
        taken[chosen[row]] = np.inf
    return chosen
