"""Telling rare groups from chance clumps, which recur as faithfully at the rim of one cloud."""

import math
from contextlib import suppress
from itertools import compress

import numpy as np
from sklearn.linear_model import Ridge

from reseed.aggregation import Study
from reseed.cache import digest
from reseed.errors import ReseedError
from reseed.results import training_data
from reseed.tracking import MarkerRecord, Store

FITTED_SAMPLES = 1_000  # of each side
SHRINKAGE = 1e-3
STRAYS = 0.1  # other samples that may lie among a group, for each of its own, rounded up
LEAST_MARGIN = 1.0  # standard deviations of the other samples


def screen_rare_groups(store: Store, study: Study, path: str | None) -> None:
    """Where no clusters were found, keep only the groups that lie outside the cloud.

    That takes the data, so the verdicts are stored, and later reports do without it.
    """
    counter = study.count_estimator
    if not counter or counter.prototypes > 1 or not (groups := study.rare_groups):
        return
    experiment, members = store.experiment(counter.experiment), [g.samples for g in groups]
    key = digest("outside", study.data.fingerprint, *members)
    if not (record := experiment.markers(key)):
        try:
            X = training_data.clustered(study.data, path).X
        except training_data.DataIsGone as error:
            study.unchecked = f"The rare groups are unchecked, and may be chance clumps. {error}"
            return
        record = MarkerRecord([{"outside": verdict} for verdict in lie_outside(X, members)])
        with suppress(ReseedError):  # a store that is read-only
            experiment.save_markers(key, record)
    study.rare_groups = list(compress(groups, (found["outside"] for found in record.groups)))


def lie_outside(X: np.ndarray, groups: list[np.ndarray]) -> list[bool]:
    """A group that lies outside is no part of the cloud, and hides none that lies nearer."""
    cloud, outside = np.arange(len(X)), [False] * len(groups)
    while found := [
        index
        for index, members in enumerate(groups)
        if not outside[index] and _margin(X, members, np.setdiff1d(cloud, members)) >= LEAST_MARGIN
    ]:
        for index in found:
            outside[index], cloud = True, np.setdiff1d(cloud, groups[index])
    return outside


def _margin(X: np.ndarray, members: np.ndarray, others: np.ndarray) -> float:
    """How far the group's middle lies beyond the other samples, where the two differ most."""
    rng = np.random.default_rng(0)
    rows = np.concatenate([rng.permutation(side)[:FITTED_SAMPLES] for side in (members, others)])
    fitted = X[rows].astype(np.float64)
    alpha = SHRINKAGE * len(rows) * fitted.var(axis=0).mean()
    along = X @ Ridge(alpha).fit(fitted, np.isin(rows, members)).coef_.astype(X.dtype)
    cloud = np.sort(along[others])
    lead = np.median(along[members]) - cloud[-1 - math.ceil(STRAYS * len(members))]
    return float(lead / max(cloud.std(), 1e-9 * abs(lead), np.finfo(X.dtype).tiny))
