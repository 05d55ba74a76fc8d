"""Telling rare groups from chance clumps, which recur as faithfully at the rim of one cloud."""

from contextlib import suppress

import numpy as np
from sklearn.linear_model import Ridge

from reseed.aggregation import Study
from reseed.cache import digest
from reseed.errors import ReseedError
from reseed.results import training_data
from reseed.tracking import MarkerRecord, Store

FITTED_SAMPLES = 1_000  # of each side
SHRINKAGE = 1e-3
STRAYS = 0.1  # other samples that may lie among a group, for each of its own
LEAST_MARGIN = 1.0  # standard deviations of the other samples


def screen_rare_groups(store: Store, study: Study, path: str | None) -> None:
    """Where no clusters were found, keep only the groups that lie outside the cloud.

    That takes the data, so the margins are stored, and later reports do without it.
    """
    counter = study.count_estimator
    if not counter or counter.prototypes > 1 or not (groups := study.rare_groups):
        return
    experiment = store.experiment(counter.experiment)
    key = digest("margins", study.data.fingerprint, *(group.samples for group in groups))
    if not (record := experiment.markers(key)):
        try:
            X = training_data.clustered(study.data, path).X
        except training_data.DataIsGone:  # which the markers or the model go on to say
            return
        record = MarkerRecord([{"margin": margin(X, group.samples)} for group in groups])
        with suppress(ReseedError):  # a store that is read-only
            experiment.save_markers(key, record)
    margins = (found["margin"] for found in record.groups)
    study.rare_groups = [g for g, own in zip(groups, margins, strict=True) if own >= LEAST_MARGIN]


def margin(X: np.ndarray, members: np.ndarray) -> float:
    """How far the group's middle lies beyond the other samples, where the two differ most."""
    inside, rng = np.isin(np.arange(len(X)), members), np.random.default_rng(0)
    sides = (rng.permutation(np.flatnonzero(side))[:FITTED_SAMPLES] for side in (inside, ~inside))
    fitted = X[rows := np.concatenate([*sides])].astype(np.float64)
    alpha = SHRINKAGE * len(rows) * fitted.var(axis=0).mean()
    along = X @ Ridge(alpha).fit(fitted, inside[rows]).coef_.astype(X.dtype)
    others = np.sort(along[~inside])
    lead = np.median(along[inside]) - others[-1 - int(STRAYS * len(members))]
    return float(lead / max(others.std(), 1e-9 * abs(lead), np.finfo(X.dtype).tiny))
