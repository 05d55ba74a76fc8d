"""A study's samples in groups that are large enough for a shared model to hold their means."""

from collections.abc import Iterator

import numpy as np
from scipy.sparse import csr_array

from reseed.geometry import CentredRows
from reseed.geometry.device import Device
from reseed.methods.placement import Placement
from reseed.metrics import LEFT_OUT

LEAST_SUMMARISED = 5
NO_GROUP = -1
MOST_GROUPS = 256  # unless there are more clusters
BISECTION_STEPS = 4
MOST_BISECTED = 2_000  # samples from which the line between two halves is found


def group_samples(X: np.ndarray, partition: np.ndarray, least: int) -> np.ndarray:
    """Each cluster of `least` samples or more, cut into compact groups. Noise is cut up too."""
    usual = max(LEAST_SUMMARISED, int(np.sqrt(len(X)) / 3), len(X) // MOST_GROUPS)
    groups, count = np.full(len(X), NO_GROUP), 0
    for cluster in np.unique(partition[partition != LEFT_OUT]):
        members = np.flatnonzero(partition == cluster)
        for group in _bisected(X, members, usual) if len(members) >= least else ():
            groups[group], count = count, count + 1
    return groups


def group_means(X: np.ndarray, groups: np.ndarray) -> np.ndarray:
    rows = np.flatnonzero(groups != NO_GROUP)
    shares = 1 / np.bincount(groups[rows])[groups[rows]]
    terms = csr_array((shares, (np.arange(len(rows)), groups[rows])))
    return CentredRows(X, np.zeros(X.shape[1])).combined(terms, rows)


def summarising_placement(
    X: np.ndarray, partition: np.ndarray, groups: np.ndarray, own: Placement | None, device: Device
) -> Placement:
    """The method's prototypes that hold enough samples, or means wherever those do better."""
    rows = np.flatnonzero(groups != NO_GROUP)
    choices = []
    if own is not None:
        best = own.best_prototypes(X, device)[rows]
        enough = np.bincount(best, minlength=len(own.clusters)) >= LEAST_SUMMARISED
        if enough[best].all() and np.array_equal(own.clusters[best], partition[rows]):
            return own.keeping(enough)
        choices += [own.keeping(enough)] * bool(enough.any())
    clusters = np.empty(groups.max() + 1, partition.dtype)
    clusters[groups[rows]] = partition[rows]
    large, whole = np.unique(clusters, return_inverse=True)
    choices.append(Placement(group_means(X, np.append(whole, NO_GROUP)[groups]), large))
    choices.append(Placement(group_means(X, groups), clusters))
    return max(choices, key=lambda choice: (choice.predict(X, device) == partition).sum())


def _bisected(X: np.ndarray, members: np.ndarray, usual: int) -> Iterator[np.ndarray]:
    """By 2-means, until no group has twice the usual size."""
    waiting = [members]
    while waiting:
        if len(rows := waiting.pop()) < 2 * usual:
            yield rows
            continue
        along = _along_parting_line(X, rows)
        least = max(LEAST_SUMMARISED, len(rows) // 50)  # or outliers would be peeled off one by one
        cut = np.count_nonzero(along < 0) if along.any() else len(rows) // 2
        ordered = rows[np.argsort(along, kind="stable")]
        waiting += map(np.sort, np.split(ordered, [np.clip(cut, least, len(rows) - least)]))


def _along_parting_line(X: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """Where each row lies on the line from one half's mean to the other's, from its middle."""
    some = X[rows[:: len(rows) // MOST_BISECTED + 1]].astype(np.float64)
    middle = some.mean(axis=0)
    by_distance = np.argsort(((some - middle) ** 2).sum(axis=1), kind="stable")
    axis = some[by_distance[len(some) * 9 // 10]] - middle
    for _ in range(BISECTION_STEPS):
        beyond = (some - middle) @ axis > 0
        if beyond.all() or not beyond.any():
            break
        first, second = some[beyond].mean(axis=0), some[~beyond].mean(axis=0)
        axis, middle = first - second, (first + second) / 2
    return np.concatenate(CentredRows(X, middle).each(lambda _, block: block @ axis, rows=rows))
