"""From the numbers as read to a complete, finite matrix in the precision that suits it."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy import sparse

from reseed.data.table import Table, listing
from reseed.errors import ReseedError

MAX_FLOAT64_CELLS = 2**25
MAX_ROUNDING = 1e-5  # of a feature's range
MAX_MAGNITUDE = 1e150  # sums of squares of larger numbers overflow
MAX_FLOAT32_MAGNITUDE = 1e18
TINY = 1e-30  # squares of smaller numbers come close to underflowing
TILE = 512
MEDIAN_ROWS = 500


def settle(table: Table) -> None:
    """Lay the matrix out by rows. A small one becomes dense and float64.

    A large one becomes float32, unless rounding would blur a feature, such as a timestamp.
    """
    small = np.prod(table.values.shape) <= MAX_FLOAT64_CELLS
    if table.is_sparse:
        table.values = sparse.csr_array(table.values)
        table.values.sum_duplicates()
        if not small:
            return
        table.densify()
    wide = small or (table.values.dtype == np.float64 and _float32_would_blur(table))
    table.values = _by_rows(table.values, np.float64 if wide else np.float32)


def clean(table: Table, missing: str) -> tuple[np.ndarray, sparse.csc_array]:
    """Leave out what is empty, and fill or refuse what is missing.

    Returns each feature's median, for the gaps of new samples, and the cells that were filled.
    Where it fills none of a feature, an evenly spaced sample of the rows gives the median.
    """
    filled = sparse.csc_array(table.values.shape, dtype=bool)
    if has_gaps(table):
        _leave_out_empty(table, keep_features=missing == "zero")
        if missing == "zero":
            fill_with_zeros(table)
        filled = gaps_of(table)
    if len(table.ids) < 2:
        raise ReseedError(
            f"Clustering needs at least 2 samples with values, and the data has {len(table.ids)}. "
            "Give a table with one sample in each row."
        )
    rows = table.values[:: -(-len(table.ids) // MEDIAN_ROWS)]
    medians = _sparse_medians(rows) if table.is_sparse else np.median(rows, axis=0)
    if gaps := np.flatnonzero(filled.sum(axis=0)).tolist():
        medians[gaps] = [np.nanmedian(column) for column in _columns(table, gaps)]
        fill_missing(table, missing, medians)
    return medians, filled


def has_gaps(table: Table) -> bool:
    """Whether any cell is missing. One that is infinite, or nearly so, is an error."""
    low, high = table.cells.min(initial=0), table.cells.max(initial=0)  # NaN if any is missing
    limit = largest_usable(table.values)
    if max(-low, high) <= limit:
        return False
    if cell := first_cell(table, lambda chunk: np.abs(chunk) > limit):
        raise ReseedError(
            f"{cell}, which is too large to compute with. Correct it, or mark it as missing."
        )
    return True


def gaps_of(table: Table) -> sparse.csc_array:
    """The cells that are missing."""
    if not table.is_sparse:
        return sparse.csc_array(np.isnan(table.values))
    places = np.flatnonzero(np.isnan(table.cells))
    rows = np.searchsorted(table.values.indptr, places, side="right") - 1
    cells = np.ones(len(places), bool), (rows, table.values.indices[places])
    return sparse.csc_array(cells, table.values.shape)


def fill_with_zeros(table: Table) -> None:
    if count := np.count_nonzero(blank := np.isnan(table.cells)):
        table.cells[blank] = 0
        table.notes.append(f"Blank cells count as 0: {count:,} of {np.prod(table.values.shape):,}.")


def largest_usable(values: np.ndarray) -> float:
    return min(MAX_MAGNITUDE, float(np.finfo(values.dtype).max))


def first_cell(table: Table, test: Callable[[np.ndarray], np.ndarray]) -> str | None:
    """The start of a sentence on the first cell that meets `test`, which 0 must not."""
    if table.is_sparse:
        if not (found := test(table.values.data)).any():
            return None
        row = np.searchsorted(table.values.indptr, found.argmax(), side="right") - 1
        return _describe(table, int(row), table.values.indices[found.argmax()])
    for rows, chunk in table.chunks():
        if (found := test(chunk)).any():
            row, column = np.argwhere(found)[0]
            return _describe(table, rows.start + row, column)
    return None


def _sparse_medians(rows: sparse.csr_array) -> np.ndarray:
    medians = np.zeros(rows.shape[1], rows.dtype)
    busy = np.flatnonzero(2 * np.bincount(rows.indices) >= rows.shape[0])
    medians[busy] = np.median(rows[:, busy].toarray(), axis=0)
    return medians


def _columns(table: Table, features: list[int]) -> Iterator[np.ndarray]:
    if not table.is_sparse:
        return (table.values[:, feature] for feature in features)
    some = table.values[:, features].tocsc()
    return (some[:, [place]].toarray() for place in range(len(features)))


def _describe(table: Table, row: int, column: int) -> str:
    value = table.values[row, column]
    state = "missing" if np.isnan(value) else f"{value:g}"
    return f"Feature {str(table.features[column])!r} of sample {str(table.ids[row])!r} is {state}"


def _float32_would_blur(table: Table) -> bool:
    low, high = np.fmin.reduce(table.values), np.fmax.reduce(table.values)
    size = np.maximum(-low, high)
    with np.errstate(invalid="ignore"):
        blurred = (high > low) & (size * np.finfo(np.float32).eps > MAX_ROUNDING * (high - low))
    return bool((blurred | (size > MAX_FLOAT32_MAGNITUDE) | ((size > 0) & (size < TINY))).any())


def _by_rows(values: np.ndarray, dtype: type) -> np.ndarray:
    if values.flags.c_contiguous:
        return values.astype(dtype, copy=False)
    turned: np.ndarray = np.empty(values.shape, dtype)
    for start in range(0, values.shape[1], TILE):  # strips that stay in cache
        turned[:, start : start + TILE] = values[:, start : start + TILE]
    return turned


def _leave_out_empty(table: Table, keep_features: bool) -> None:
    missing = gaps_of(table) if table.is_sparse else np.isnan(table.values)
    samples = missing.sum(axis=1) < len(table.features)
    features = (missing.sum(axis=0) < len(table.ids)) | keep_features
    for kind, empty in ("Samples", table.ids[~samples]), ("Features", table.features[~features]):
        if len(empty):
            table.notes.append(f"{kind} with no values are left out: {listing(empty)}.")
    table.keep(samples, features)


def fill_missing(table: Table, missing: str, medians: np.ndarray) -> None:
    gaps = gaps_of(table).sum(axis=0)
    if not gaps.any():
        return
    if missing == "refuse":
        more = f", and so are {gaps.sum() - 1:,} more cells" * bool(gaps.sum() > 1)
        raise ReseedError(
            f"{first_cell(table, np.isnan)}{more}. Complete the data, or set data.missing to "
            "median or zero."
        )
    blank = np.nonzero(np.isnan(table.cells))
    table.cells[blank] = medians[table.values.indices[blank] if table.is_sparse else blank[1]]
    table.notes.append(
        f"Missing cells are filled with their feature's median: {gaps.sum():,} of "
        f"{np.prod(table.values.shape):,}, in {listing(table.features[gaps > 0], 5)}."
    )
