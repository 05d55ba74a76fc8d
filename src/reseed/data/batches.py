"""Correcting for batches, without merging a type that only one batch has into another.

Each batch is first shifted by the mean difference between its samples and their mutual nearest
neighbours in the others. Its plain mean would also remove what it has more of. Harmony then
corrects what differs from type to type, and sees only samples that have counterparts.
"""

from typing import Any, NamedTuple

import numpy as np
from sklearn.neighbors import NearestNeighbors
from sklearn.utils.extmath import randomized_svd

from reseed.data.preprocessing import Learned, mix
from reseed.data.table import Table
from reseed.parallel import THREADS

VERSION = 1  # part of the key of every run on corrected data
COMPONENTS = 50  # in which wide data is corrected, unless data.pca is set
SEARCHED_COMPONENTS = 30
NEIGHBOURS, CLOSE_NEIGHBOURS = 10, 5
ROUNDS, NEW_COMPONENTS_UNTIL = 4, 2
MOST_SEARCHED, LEAST_OF_A_BATCH = 10_000, 200  # samples
SHUFFLES = 199
LEAST_SHIFTED, LEAST_HARMONISED = 3, 100  # samples
LEAST_PAIRED = 0.4  # around a sample, relative to its whole batch


class Pairs(NamedTuple):
    own: np.ndarray
    other: np.ndarray
    distances: np.ndarray


def mix_corrected(
    table: Table, batches: np.ndarray, steps: dict[str, Any], learned: Learned
) -> None:
    """The last steps of the preprocessing, with the correction. It may add `pca` to `steps`."""
    name = steps["batch"]
    if _are_mixed(table.values, batches):
        table.notes.append(
            f"The values of {name!r} are well mixed already, so nothing is corrected."
        )
        mix(table, steps, learned)
        return
    _remove_shifts(table.values, batches)
    if len(table.features) > COMPONENTS:
        steps.setdefault("pca", COMPONENTS)
    mix(table, {"pca": steps.get("pca")}, learned)
    alone = _harmonise(table.values, batches)
    mix(table, {"unit_length": steps.get("unit_length")}, learned)
    table.notes.append(
        f"The {batches.max() + 1:,} values of {name!r} are corrected for. Samples with no "
        f"counterpart in another batch are only shifted with their own: {alone.sum():,} of "
        f"{len(alone):,}."
    )


def _are_mixed(X: np.ndarray, batches: np.ndarray) -> bool:
    """Whether samples have no more neighbours of their own batch than under some shuffle."""
    rows = _searched(batches)
    points, own, rng = _components(X[rows]), batches[rows], np.random.default_rng(0)
    nearest = _nearest(points, points, NEIGHBOURS + 1)[1][:, 1:]
    shuffles = (rng.permutation(own) for _ in range(SHUFFLES))
    together, *by_chance = (np.mean(b[nearest] == b[:, None]) for b in (own, *shuffles))
    return bool(together <= max(by_chance))


def _remove_shifts(X: np.ndarray, batches: np.ndarray) -> None:
    """In place."""
    rows = _searched(batches)
    sample, own, sizes = X[rows].astype(np.float64), batches[rows], np.bincount(batches)
    shifts = np.zeros((len(sizes), X.shape[1]))
    for done in range(ROUNDS):
        if done < NEW_COMPONENTS_UNTIL:  # the first are partly spent on the shifts themselves
            points = _components(sample)
            spacings = _spacings(points, own)
        for batch in np.argsort(sizes, kind="stable")[np.sort(sizes) >= LEAST_SHIFTED]:
            weights = _differences(_mutual(points, own == batch, NEIGHBOURS), spacings)
            points[own == batch] -= weights @ points
            sample[own == batch] -= (shift := weights @ sample)
            shifts[batch] += shift
    for batch, shift in enumerate(shifts.astype(X.dtype)):
        np.subtract(X, shift, out=X, where=(batches == batch)[:, None])


def _harmonise(X: np.ndarray, batches: np.ndarray) -> np.ndarray:
    """In place. Returns a mask of the samples that have no counterpart in another batch."""
    from harmonypy import run_harmony

    paired = _have_counterparts(X, batches)
    if paired.sum() >= max(LEAST_HARMONISED, X.shape[1] + 1) and np.ptp(batches[paired]):
        centre = X[paired].mean(axis=0)  # Harmony compares directions from the origin
        scale = X[paired].std() or 1
        known = {"batch": batches[paired]}
        result = run_harmony(
            (X[paired] - centre) / scale, known, "batch", verbose=False, ncores=THREADS
        )
        X[paired] = np.asarray(result.Z_corr) * scale + centre
    return ~paired


def _searched(batches: np.ndarray) -> np.ndarray:
    """Of many samples, as many from each batch."""
    most = max(MOST_SEARCHED // (batches.max() + 1), LEAST_OF_A_BATCH)
    order = np.random.default_rng(0).permutation(len(batches))
    order = order[np.argsort(batches[order], kind="stable")]
    rank = np.arange(len(order)) - np.searchsorted(batches[order], batches[order])
    return np.sort(order[rank < most])


def _components(X: np.ndarray) -> np.ndarray:
    centred = X - X.mean(axis=0)
    if min(X.shape) <= SEARCHED_COMPONENTS:
        return centred
    left, singular_values, _ = randomized_svd(centred, SEARCHED_COMPONENTS, random_state=0)
    return left * singular_values


def _nearest(of: np.ndarray, among: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    search = NearestNeighbors(n_neighbors=min(count, len(among)), algorithm="brute")
    return search.fit(among).kneighbors(of)


def _spacings(points: np.ndarray, batches: np.ndarray) -> np.ndarray:
    """How far each sample lies from its neighbours in its own batch."""
    found = np.zeros(len(points))
    for batch in np.flatnonzero(np.bincount(batches) > 1):
        own = points[batches == batch]
        found[batches == batch] = _nearest(own, own, NEIGHBOURS + 1)[0][:, 1:].mean(axis=1)
    return found


def _mutual(points: np.ndarray, inside: np.ndarray, most: int) -> Pairs:
    own, others = np.flatnonzero(inside), np.flatnonzero(~inside)
    count = max(min(most, min(len(own), len(others)) // 5), 1)  # a small batch has small types
    distances, theirs = _nearest(points[own], points[others], count)
    reached, places = np.unique(theirs, return_inverse=True)
    back = _nearest(points[others[reached]], points[own], count)[1][places.reshape(theirs.shape)]
    is_mutual = (back == np.arange(len(own))[:, None, None]).any(axis=2)
    return Pairs(own[is_mutual.nonzero()[0]], others[theirs[is_mutual]], distances[is_mutual])


def _differences(pairs: Pairs, spacings: np.ndarray) -> np.ndarray:
    """Weights that give the mean difference within the closer half of the pairs.

    Two types that are each in one batch pair up too, but lie farther apart than their noise.
    """
    excess = pairs.distances**2 - (spacings[pairs.own] ** 2 + spacings[pairs.other] ** 2) / 2
    excess = np.sqrt(np.maximum(excess, 0)) + 1e-3 * pairs.distances
    close = excess <= np.median(excess)
    own, other = (np.bincount(side[close], minlength=len(spacings)) for side in pairs[:2])
    return (own - other) / close.sum()


def _have_counterparts(X: np.ndarray, batches: np.ndarray) -> np.ndarray:
    """Whether the samples around each have mutual neighbours in other batches."""
    rows = _searched(batches)
    points, own, found = X[rows], batches[rows], np.zeros(len(X), bool)
    for batch in np.unique(own):
        members = np.flatnonzero(own == batch)
        share = 1.0 * np.isin(members, _mutual(points, own == batch, CLOSE_NEIGHBOURS).own)
        around = _nearest(points[members], points[members], CLOSE_NEIGHBOURS + 1)[1]
        for _ in range(3):
            share = share[around].mean(axis=1)
        nearest = _nearest(X[batches == batch], points[members], 1)[1][:, 0]
        found[batches == batch] = (share > LEAST_PAIRED * share.mean())[nearest]
    return found
