"""The nearest prototypes of samples."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numba import njit

from reseed.geometry import CentredRows, spans


class Matches(NamedTuple):
    best: np.ndarray
    second: np.ndarray
    score: np.ndarray  # the squared distance to the best, less the sample's squared norm


def match(products: Iterable[np.ndarray], norms: np.ndarray) -> Matches:
    """From pieces of <sample, prototype> and the prototypes' squared norms."""
    pieces = [_best_two(piece, norms) for piece in products]
    return Matches(*map(np.concatenate, zip(*pieces, strict=True)))


def match_rows(rows: CentredRows, prototypes: np.ndarray) -> Matches:
    """For prototypes that are centred as the rows are."""
    pieces = spans(len(rows.X), max(prototypes.shape))
    return match((rows[piece] @ prototypes.T for piece in pieces), (prototypes**2).sum(axis=1))


def nearest_prototypes(X: np.ndarray, prototypes: np.ndarray) -> np.ndarray:
    origin = prototypes.mean(axis=0)
    return match_rows(CentredRows(X, origin), prototypes - origin).best


@njit(cache=True)
def _best_two(products: np.ndarray, norms: np.ndarray) -> tuple[np.ndarray, ...]:
    best = np.empty(len(products), np.int32)
    second = np.empty(len(products), np.int32)
    scores = np.empty(len(products))
    for i in range(len(products)):
        winner, runner_up, lowest, next_lowest = 0, 0, np.inf, np.inf
        for m in range(len(norms)):
            score = norms[m] - 2 * products[i, m]
            if score < next_lowest:
                if score < lowest:
                    runner_up, next_lowest, winner, lowest = winner, lowest, m, score
                else:
                    runner_up, next_lowest = m, score
        best[i], second[i], scores[i] = winner, runner_up, lowest
    return best, second, scores
