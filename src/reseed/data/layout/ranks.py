"""Evidence from a table's values. Ranks make it the same whether or not they are logged."""

from typing import NamedTuple

import numpy as np

MOST_CELLS = 200_000
MOST_COLUMNS = 1000
LEAST_FOR_CORRELATION = 30  # rows
QUANTILES = np.linspace(0, 1, 41)[:-1]


class RowLevels(NamedTuple):
    """How far each row keeps to a level of its own, as genes do and samples do not."""

    ratio: float  # the variance of the rows' mean ranks, over that of the columns'
    agreement: float  # the share of the variance that the rows' levels explain, beyond chance
    reliability: (
        float  # the correlation of the rows' order in one half of the columns and the other
    )
    is_sparse: bool


class Likeness(NamedTuple):
    """A mask of the columns for each verdict. On few rows, neither may hold."""

    unlike: np.ndarray  # it is not distributed as the typical column is
    alike: np.ndarray  # it is, and it follows the rows' levels too


def excerpt(values: np.ndarray, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Evenly spaced rows of the columns at both ends, where annotations lie; and those columns."""
    if len(columns) > MOST_COLUMNS:
        columns = np.r_[columns[: MOST_COLUMNS // 2], columns[-MOST_COLUMNS // 2 :]]
    step = -(-len(values) * len(columns) // MOST_CELLS)
    return values[::step][:, columns], columns


def row_levels(cells: np.ndarray) -> RowLevels:
    """Of three columns or more."""
    ranks, width = _ranks(cells), cells.shape[1]
    between, total = ranks.mean(axis=1).var(), ranks.var()
    halves = [_ranks(ranks[:, first::2].mean(axis=1)) for first in (0, 1)]
    with np.errstate(invalid="ignore", divide="ignore"):
        return RowLevels(
            between / ranks.mean(axis=0).var(),
            (width * between / total - 1) / (width - 1),
            np.corrcoef(halves)[0, 1],
            np.mean(np.nan_to_num(cells) == 0) > 0.5,
        )


def likeness(cells: np.ndarray) -> Likeness:
    filled = ~np.isnan(cells)
    counts = np.maximum(filled.sum(axis=0), 1)
    steps = np.quantile(cells[filled], QUANTILES, method="lower") if filled.any() else QUANTILES
    curves = np.array([(cells <= step).sum(axis=0) for step in steps]) / counts
    typical = np.abs(curves - np.median(curves, axis=1, keepdims=True)).max(axis=0).argmin()
    # Kolmogorov's distance, against a bound that chance seldom passes.
    distance = np.abs(curves - curves[:, [typical]]).max(axis=0)
    unlike = distance > np.maximum(0.5, 2.3 / np.sqrt(np.minimum(counts, counts[typical])))
    unlike |= _fractions_among_counts(cells, filled)

    follows = _correlation_with_levels(cells)
    if len(cells) < LEAST_FOR_CORRELATION or not (usual := np.median(follows)) > 0.7:
        return Likeness(unlike, np.zeros_like(unlike))
    unlike |= follows < usual / 2
    return Likeness(unlike, ~unlike & (follows > 0.8 * usual))


def _fractions_among_counts(cells: np.ndarray, filled: np.ndarray) -> np.ndarray:
    """Or whole numbers among fractions: whichever is the rarer kind of column."""
    nonzero = (filled & (cells != 0)).sum(axis=0)
    fractions = (filled & (cells != np.floor(cells))).sum(axis=0)
    kinds = [(nonzero >= 5) & mask for mask in (2 * fractions > nonzero, fractions == 0)]
    return min(kinds, key=np.count_nonzero)


def _correlation_with_levels(cells: np.ndarray) -> np.ndarray:
    """Spearman's, of each column with the mean of the others."""
    ranks = np.column_stack([_ranks(column) for column in cells.T])
    ranks -= ranks.mean(axis=0)
    others = ranks.sum(axis=1, keepdims=True) - ranks
    lengths = np.linalg.norm(ranks, axis=0) * np.linalg.norm(others, axis=0)
    return np.einsum("ij,ij->j", ranks, others) / np.maximum(lengths, 1)


def _ranks(cells: np.ndarray) -> np.ndarray:
    """Among all the cells. Ties share a rank, and a blank counts as the lowest value."""
    lowest_first = np.where(np.isnan(cells), -np.inf, cells)
    _, places, counts = np.unique(lowest_first, return_inverse=True, return_counts=True)
    return (counts.cumsum() - counts / 2)[places].reshape(cells.shape)
