"""How much each feature varies."""

from dataclasses import replace

import numpy as np

from reseed.data.cleaning import TINY
from reseed.data.table import Table

LARGEST_LOG = 25  # log2 of 30 million
BINS = 20


def moments(table: Table) -> tuple[np.ndarray, np.ndarray]:
    """Each feature's mean and standard deviation, summed in float64."""
    n_samples = len(table.ids)
    if table.is_sparse:
        from sklearn.utils.sparsefuncs import mean_variance_axis

        mean, variance = mean_variance_axis(table.values.astype(np.float64, copy=False), axis=0)
    else:
        mean = table.values.mean(axis=0, dtype=np.float64)
        centred_rows = (chunk - mean for _, chunk in table.chunks())
        variance = sum(np.einsum("ij,ij->j", d, d) for d in centred_rows) / n_samples
    deviation = np.sqrt(variance)
    if not table.is_sparse and (small := deviation < TINY**2).any():  # their squares underflowed
        centred = table.values[:, small] - mean[small]
        unit = np.abs(centred).max(axis=0)
        unit[unit == 0] = 1
        deviation[small] = unit * (centred / unit).std(axis=0)
    # As in StandardScaler, a spread within the mean's own rounding error is no spread.
    deviation[deviation <= n_samples * np.finfo(np.float64).eps * np.abs(mean)] = 0
    return mean, deviation


def are_logged(cells: np.ndarray) -> bool:
    """They are small, and many are fractions: log2 of 1 or of 3 counts is a whole number."""
    is_small = np.fmax.reduce(np.abs(cells), axis=None, initial=0) <= LARGEST_LOG
    return bool(is_small and 20 * np.count_nonzero(cells % 1 > 0) > np.count_nonzero(cells))


def deviations(table: Table) -> np.ndarray:
    return moments(table)[1]


def dispersions(table: Table, log_base: float | None = None) -> np.ndarray:
    """Each gene's variance over its mean, as a z-score among the genes of like mean.

    It is the method of "Spatial reconstruction of single-cell gene expression data", which is
    scanpy's default. Both moments are those of the unlogged values. Values that came logged are
    taken to be natural logarithms, as scanpy and Seurat write them.
    """
    if log_base is None and are_logged(table.cells):
        log_base = np.e
    unlogged = replace(table, values=table.values.copy()) if log_base else table
    for piece in unlogged.pieces() if log_base else ():
        piece[:] = np.expm1(piece * np.log(log_base or np.e))
    mean, deviation = moments(unlogged)
    varies = (mean > 0) & (deviation > 0)
    scores = np.full(len(mean), -np.inf)
    level, dispersion = np.log1p(mean[varies]), np.log(deviation[varies] ** 2 / mean[varies])
    bins = np.digitize(level, np.histogram_bin_edges(level, BINS)[1:-1], right=True)
    sizes = np.maximum(np.bincount(bins), 1)
    centred = dispersion - (np.bincount(bins, dispersion) / sizes)[bins]
    spread = np.sqrt(np.bincount(bins, centred**2) / np.maximum(sizes - 1, 1))[bins]
    # A gene that is alone at its level is among the most expressed, and gets 1, as in scanpy.
    scores[varies] = np.divide(centred, spread, out=np.ones_like(centred), where=spread > 0)
    return scores
