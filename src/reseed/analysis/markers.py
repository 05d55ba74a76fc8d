"""The features that set a group of samples apart from all the others."""

import warnings
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import rankdata
from sklearn.linear_model import lars_path_gram

from reseed.analysis.runs import Matrices, Measure, Measured
from reseed.cache import digest
from reseed.geometry import CentredRows
from reseed.metrics import FOLDS, LEFT_OUT, folds
from reseed.records import DataRecord
from reseed.result import Configuration, Markers, RareGroup, Scores
from reseed.result.cluster_tables import rare_group_of_samples, territory_names

LEAST_MARKED, LEAST_TESTED = 3, 10  # samples on each side, for markers and for a panel
MOST_MEMBERS, MOST_OTHERS = 500, 1_000  # compared one by one; the means take all
CANDIDATES = 30
MARKERS = 5
PANEL = 5
MOST_NODES = 50  # up to which the nodes of a map are clusters worth describing


class Grouping(NamedTuple):
    of: Any  # as in `Markers`
    configuration: Configuration | None
    data: DataRecord
    groups: np.ndarray  # each sample's
    names: Sequence[str]
    stored_as: Sequence[str] = ()  # other names, where its own depend on the study's answer


def groupings(
    scores: Scores, rare: Sequence[RareGroup], focus: Sequence[Configuration]
) -> Iterator[Grouping]:
    if rare:
        groups = rare_group_of_samples(rare, len(scores.data.ids))
        names = [str(group.number) for group in rare]
        places = [str(place + 1) for place in range(len(rare))]
        yield Grouping("Candidate rare groups", None, scores.data, groups, names, places)
    for c in focus:
        if c.is_map:
            groups = np.where(c.partition >= 0, c.territories[c.partition], c.partition)
            yield Grouping("Territories", c, c.data, groups, territory_names(scores, c))
        if not c.is_map or c.prototypes <= MOST_NODES:
            yield Grouping("Clusters", c, c.data, c.partition, c.cluster_names.tolist())


def of_grouping(own: Grouping, measure: Measure, units: np.ndarray | None) -> Markers:
    stored = list(own.stored_as or own.names)

    def described(matrices: Matrices) -> Measured:
        seen = own.groups != LEFT_OUT
        X = matrices.measured if seen.all() else matrices.measured[seen]
        features, whole = matrices.measured_features, None if units is None else units[seen]
        return list(describe_groups(X, own.groups[seen], stored, features, whole))

    key = digest(own.data.fingerprint, own.groups.astype(np.int32), stored)
    key = key if units is None else digest(key, units)
    names, found = dict(zip(stored, own.names, strict=True)), measure(key, own.data, described)
    return Markers(own.of, own.configuration, [g | {"name": names[g["name"]]} for g in found])


def describe_groups(
    X: np.ndarray,
    groups: np.ndarray,
    names: Sequence[str],
    features: np.ndarray,
    units: np.ndarray | None = None,
) -> Iterator[dict[str, Any]]:
    """Markers and a panel for each group, largest first. A negative group is among the others.

    The samples of one of the `units`, such as a mouse, share a fold.
    """
    rng = np.random.default_rng(0)
    order = rng.permutation(len(X))
    by_group = order[np.argsort(groups[order], kind="stable")]
    fold = folds(groups, units)
    contrast = _Contrast(X, fold)
    sizes, ends = np.bincount(groups[groups >= 0]), np.sort(groups)
    for group in np.argsort(-sizes, kind="stable"):
        least = min(sizes[group], len(X) - sizes[group])
        if least < LEAST_MARKED:
            continue
        members = by_group[slice(*np.searchsorted(ends, [group, group + 1]))]
        head = order[: MOST_OTHERS + len(members)]
        rows = np.concatenate([members[:MOST_MEMBERS], head[groups[head] != group][:MOST_OTHERS]])
        effects = contrast.effects(members)
        candidates = np.argsort(-np.abs(effects), axis=1, kind="stable")[:, :CANDIDATES]
        used, places = np.unique(candidates, return_inverse=True)
        values, inside = contrast.standardised(rows, used), groups[rows] == group

        own = places[-1]
        found: dict[str, Any] = {"name": names[group], "size": int(sizes[group])}
        found |= {"panel": [], "accuracy": None}
        found["markers"] = _markers(
            values[:, own], inside, effects[-1, used[own]], features[used[own]]
        )
        if least >= LEAST_TESTED:
            weights = _panel(values[:, own], inside)[0]
            strongest = np.argsort(-np.abs(weights))[: np.count_nonzero(weights)]
            found["panel"] = [[str(features[used[own[i]]]), float(weights[i])] for i in strongest]
            if all(np.ptp(fold[rows][side]) for side in (inside, ~inside)):
                found["accuracy"] = _cross_validated(values, inside, fold[rows], places[:-1])
        yield found


class _Contrast:
    """Differences of means, in standard deviations of each feature over all the samples."""

    def __init__(self, X: np.ndarray, fold: np.ndarray) -> None:
        self.rows = CentredRows(X, X.mean(axis=0, dtype=np.float64))
        squares = sum(self.rows.each(lambda _, block: (block**2).sum(axis=0)))
        varies = (X.min(axis=0) < X.max(axis=0)) & (squares / len(X) > 0)  # squares can underflow
        self.deviation = np.where(varies, np.sqrt(squares / len(X)), np.inf)
        self.training = 1.0 * (fold[:, None] != np.arange(FOLDS + 1))  # the last column takes all
        self.sums, self.counts = self.rows.combined(self.training), self.training.sum(axis=0)

    def effects(self, members: np.ndarray) -> np.ndarray:
        """(FOLDS + 1, n_features): without each fold in turn, and then with all."""
        sums = self.rows.combined(self.training[members], members)
        inside = self.training[members].sum(axis=0)[:, None]
        outside = np.maximum(self.counts[:, None] - inside, 1)
        return (sums / np.maximum(inside, 1) - (self.sums - sums) / outside) / self.deviation

    def standardised(self, rows: np.ndarray, features: np.ndarray) -> np.ndarray:
        centred = self.rows.X[np.ix_(rows, features)] - self.rows.mean[features]
        return centred / self.deviation[features]


def _markers(
    values: np.ndarray, inside: np.ndarray, effects: np.ndarray, names: np.ndarray
) -> list[dict[str, Any]]:
    """By AUC, which one outlying member cannot raise as it can a mean."""
    auc = (rankdata(values, axis=0)[inside].mean(axis=0) - (inside.sum() + 1) / 2) / (~inside).sum()
    best = np.argsort(-np.abs(auc - 0.5).round(9), kind="stable")[:MARKERS]
    return [
        {"feature": str(names[i]), "effect": float(effects[i]), "auc": float(auc[i])}
        for i in best
        if effects[i]
    ]


def _panel(values: np.ndarray, inside: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A linear rule on the first features of the lasso path, with both sides weighing the same.

    Returns its weights, and the point between the sides at which it changes sign.
    """
    weight = np.where(inside, 0.5 / inside.sum(), 0.5 / (~inside).sum())
    middle = weight @ values
    weighted = (values - middle).T * weight
    gram, target = weighted @ (values - middle), weighted @ np.where(inside, 1, -1)
    with warnings.catch_warnings(action="ignore"):  # of features that repeat each other
        chosen = lars_path_gram(target, gram, n_samples=1, max_iter=PANEL, method="lasso")[1]
    weights = np.zeros(len(gram))
    weights[chosen] = np.linalg.lstsq(gram[np.ix_(chosen, chosen)], target[chosen])[0]
    return weights, middle


def _cross_validated(
    values: np.ndarray, inside: np.ndarray, fold: np.ndarray, candidates: np.ndarray
) -> float:
    """Balanced accuracy. Each fold's candidates were screened without it too."""
    called = np.empty(len(values), bool)
    for held_out, columns in enumerate(candidates):
        tested = fold == held_out
        weights, middle = _panel(values[np.ix_(~tested, columns)], inside[~tested])
        called[tested] = (values[np.ix_(tested, columns)] - middle) @ weights > 0
    return float(called[inside].mean() + (~called[~inside]).mean()) / 2
