"""Groups of a few samples that lie beyond the tail of a cloud.

Among thousands of samples the neighbour graph hides them, since their nearest neighbours are the
cloud's own fringe. On the line that points at them, a gap shows them.
"""

import numpy as np
from sklearn.preprocessing import normalize

LEAST_CLOUD = 50
FRINGE = 300  # the samples farthest out, among which a group is looked for
SEED_SIZE, MOST_SEEDS = 4, 20
MOST_SHARE = 0.2
TAIL = 30  # the samples behind a gap, which say how wide a gap is usual there
LEAST_GAP, LEAST_RATIO = 14, 1.15  # as `_gaps` measures it; and of the two distances


def outlying_groups(points: np.ndarray) -> list[np.ndarray]:
    """The rows of each. `points` are centred, and spread about equally in all directions."""
    if len(points) < LEAST_CLOUD:
        return []
    found, taken = [], np.zeros(len(points), bool)
    for seed in _seeds(points):
        if not taken[seed].any():
            group = beyond_the_gap(points, beyond_the_gap(points, seed, LEAST_GAP / 4))
            if len(group) and not taken[group].any():
                found.append(group)
                taken[group] = True
    return found


def beyond_the_gap(points: np.ndarray, guess: np.ndarray, least: float = LEAST_GAP) -> np.ndarray:
    """The rows past the widest gap on the line towards `guess`, or none if that gap is usual."""
    if len(guess) < 2:
        return guess[:0]
    line = points[guess].sum(axis=0)
    along = points @ normalize([line])[0].astype(points.dtype)
    # Any few samples lie far out on their own line, so each is measured on that of the others.
    along[guess] = (points[guess] * normalize(line - points[guess])).sum(axis=1)
    order = np.argsort(-along, kind="stable")
    gaps = _gaps(along[order] - np.median(along))
    return order[: gaps.argmax() + 1 if gaps.max() >= least else 0]


def recurs(points: np.ndarray, group: np.ndarray, is_drawn: np.ndarray) -> bool:
    """Whether a subsample shows the gap too. With fewer of the group, a gap measures less."""
    members = np.flatnonzero(np.isin(np.flatnonzero(is_drawn), group))
    return len(beyond_the_gap(points[is_drawn], members, LEAST_GAP / 2)) > 0


def _gaps(falling: np.ndarray) -> np.ndarray:
    """The gap behind each of the first samples, over those that follow it.

    The steps between the logarithms, times their ranks, are alike and exponential even in a tail
    as heavy as a power law's (Rényi). So a gap of g is chance with a probability near exp(-g).
    """
    tail, most = min(TAIL, len(falling) // 6), int(MOST_SHARE * len(falling))
    steps = -np.diff(np.log(np.maximum(falling[: most + tail + 1], 1e-9)))
    ranked = steps * np.arange(1, len(steps) + 1)
    usual = np.convolve(ranked[1:], np.ones(tail) / tail, "valid")
    gaps = ranked[:most] / (usual + 1e-9) * (steps[:most] >= np.log(LEAST_RATIO))
    gaps[:2] = 0
    return gaps


def _seeds(points: np.ndarray) -> np.ndarray:
    """(n_seeds, SEED_SIZE): samples that lie far out in one direction, the farthest first."""
    norms = np.sqrt(np.einsum("ij,ij->i", points, points))
    fringe = np.argsort(-norms, kind="stable")[:FRINGE]
    far, longer = points[fringe], np.maximum.outer(norms[fringe], norms[fringe])
    reach = far @ far.T / (longer + 1e-9)
    np.fill_diagonal(reach, np.inf)
    closest = np.argsort(-reach, axis=1, kind="stable")[:, :SEED_SIZE]
    least = np.take_along_axis(reach, closest[:, -1:], 1)[:, 0]
    return fringe[closest[np.argsort(-least, kind="stable")[:MOST_SEEDS]]]


def whitened(points: np.ndarray) -> np.ndarray:
    centred, (n_samples, width) = points - points.mean(axis=0), points.shape
    variances, axes = np.linalg.eigh(centred.T @ centred / n_samples)
    shrunk = variances.clip(0) + variances.mean() * width / n_samples
    return centred @ (axes / np.sqrt(shrunk + 1e-30))
