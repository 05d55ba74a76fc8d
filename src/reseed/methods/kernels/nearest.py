"""The nearest prototypes of new rows."""

import numpy as np
from scipy.spatial.distance import cdist

from reseed.geometry import CentredRows, spans
from reseed.geometry.device import CPU, Device
from reseed.geometry.matching import match_rows


def nearest_prototypes(X: np.ndarray, prototypes: np.ndarray, device: Device = CPU) -> np.ndarray:
    """By matrix products, and by plain differences wherever their rounding could have decided."""
    rows = CentredRows(X, np.median(prototypes, axis=0).astype(np.float64), device)
    centred = prototypes - rows.mean
    found, norms = match_rows(rows, centred), (centred**2).sum(axis=1)
    extent = np.abs(found.score) + norms[found.best] + norms[found.second]
    rounding = 4 * (X.shape[1] + 8) * np.finfo(float).eps * extent
    unsure = np.flatnonzero(found.second_score - found.score <= rounding)
    for piece in spans(len(unsure), max(prototypes.shape)):
        found.best[unsure[piece]] = cdist(X[unsure[piece]], prototypes).argmin(axis=1)
    return found.best
