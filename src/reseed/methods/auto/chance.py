"""How firmly the parts of one cloud recur: its ends and corners come back in subsamples too."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import eigh
from scipy.sparse.csgraph import laplacian

from reseed.methods.auto.views import MOST_FLAT, View
from reseed.metrics import STABLE

CURVE_SAMPLES = 500


class Bar(NamedTuple):
    """Mean Jaccard indices that the parts of one cloud seldom reach. One of the three will do."""

    of_so_many: dict[int, float]  # that this many clusters have
    if_apart: float = 0.85  # that one has which lies apart, at any level
    if_apart_at_best: float = STABLE  # the same at the best level


def bar_for(points: np.ndarray, n_signal: int | None, *, has_flags: bool) -> Bar:
    if has_flags and not _are_related(points):  # their corners recur as any clusters do
        return Bar({})
    if points.shape[1] <= MOST_FLAT:  # there a cloud is seldom cut at all
        return Bar({2: 0.84, 3: 0.75})
    if _is_curve(points[:, :n_signal]):  # a straight line through a bend shows a false valley
        return Bar({}, 0.93, 0.93)
    return Bar({2: 0.88, 3: 0.8, 6: 0.68})


def _are_related(points: np.ndarray) -> bool:
    """Whether the features' leading component is well above Marchenko and Pastur's edge."""
    edge = (1 + np.sqrt(points.shape[1] / len(points))) ** 2
    return np.linalg.eigvalsh(np.atleast_2d(np.corrcoef(points.T)))[-1] > 1.25 * edge


def _is_curve(points: np.ndarray) -> bool:
    """The neighbour graph of an unbroken curve has the overtones of a string: 1, 4 and 9."""
    view = View(points[np.random.default_rng(0).permutation(len(points))[:CURVE_SAMPLES]])
    matrix = laplacian(view.graph(np.arange(len(view.points)))[0], normed=True).toarray()
    first, second, third = eigh(matrix, eigvals_only=True, subset_by_index=(1, 3))
    return bool(3.3 * first < second < 5.8 * first and 1.8 * second < third < 2.7 * second)
