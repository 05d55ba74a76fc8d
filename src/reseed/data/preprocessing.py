"""From the numbers as read to the matrix that is clustered. Every step works in place."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from reseed.data.table import Table, listing
from reseed.errors import ReseedError

MAX_FLOAT64_CELLS = 2**25
MAX_ROUNDING = 1e-4  # of a feature's standard deviation
MAX_MAGNITUDE = 1e150  # sums of squares of larger numbers overflow


def preprocess(table: Table, settings: Mapping[str, Any]) -> None:
    if table.values.size <= MAX_FLOAT64_CELLS:
        table.values = table.values.astype(np.float64, copy=False)
    refuse_infinite(table)
    fill_missing(table)
    for key, step in STEPS.items():
        if settings[key]:
            step(table)
    choose_precision(table)


def refuse_infinite(table: Table) -> None:
    limit = min(MAX_MAGNITUDE, float(np.finfo(table.values.dtype).max))
    if cell := _first_cell(table, lambda chunk: np.abs(chunk) > limit):
        raise ReseedError(
            f"{cell}, which is too large to compute with. Correct it, or mark it as missing."
        )


def leave_out_empty(table: Table) -> None:
    missing = np.isnan(table.values)
    samples, features = ~missing.all(axis=1), ~missing.all(axis=0)
    if samples.sum() < 2:
        raise ReseedError(
            f"Clustering needs at least 2 samples with values, and the data has {samples.sum()}. "
            "Give a table with one sample in each row."
        )
    for kind, empty in ("Samples", table.ids[~samples]), ("Features", table.features[~features]):
        if len(empty):
            table.notes.append(f"{kind} with no values are left out: {listing(empty)}.")
    table.keep(samples, features)


def fill_missing(table: Table) -> None:
    gaps = np.count_nonzero(np.isnan(table.values), axis=0)
    for feature in np.flatnonzero(gaps):
        column = table.values[:, feature]
        column[np.isnan(column)] = np.nanmedian(column)
    if gaps.any():
        table.notes.append(
            f"Missing cells are filled with their feature's median: {gaps.sum():,} of "
            f"{table.values.size:,}, in {listing(table.features[gaps > 0])}."
        )


def log(table: Table) -> None:
    if cell := _first_cell(table, lambda chunk: chunk <= -1):
        raise ReseedError(
            f"{cell}, but data.log=true takes log2(x + 1), which needs values above -1. "
            "If the data is already logged or centred, set data.log=false."
        )
    for _, chunk in table.chunks():
        chunk[:] = np.log1p(chunk, dtype=np.float64) / np.log(2)


def scale(table: Table) -> None:
    mean, deviation = _moments(table)
    deviation[deviation == 0] = 1
    for _, chunk in table.chunks():
        chunk[:] = (chunk - mean) / deviation


def choose_precision(table: Table) -> None:
    """A small matrix is float64. A large one is float32, unless rounding would blur a feature."""
    if table.values.size <= MAX_FLOAT64_CELLS:
        table.values = table.values.astype(np.float64, copy=False)
    elif table.values.dtype == np.float64:
        mean, deviation = _moments(table)
        float32 = np.finfo(np.float32)
        blurred = (deviation > 0) & (np.abs(mean) * float32.eps > MAX_ROUNDING * deviation)
        blurred |= np.abs(mean) + deviation > np.sqrt(float32.max)
        if blurred.any():
            names = listing(table.features[blurred])
            table.notes.append(f"The matrix stays in float64, since float32 would blur {names}.")
        else:
            table.values = table.values.astype(np.float32)


# In the order in which they apply, each under the setting that turns it on.
STEPS: dict[str, Callable[[Table], None]] = {"log": log, "scale": scale}


def _moments(table: Table) -> tuple[np.ndarray, np.ndarray]:
    """Each feature's mean and standard deviation, summed in float64."""
    n_samples = len(table.values)
    mean = table.values.mean(axis=0, dtype=np.float64)
    squares = sum(np.square(chunk - mean).sum(axis=0) for _, chunk in table.chunks())
    deviation = np.sqrt(squares / n_samples)
    # As in StandardScaler, a spread within the mean's own rounding error is no spread.
    deviation[deviation <= n_samples * np.finfo(np.float64).eps * np.abs(mean)] = 0
    return mean, deviation


def _first_cell(table: Table, test: Callable[[np.ndarray], np.ndarray]) -> str | None:
    """The start of a sentence on the first cell that meets `test`."""
    for rows, chunk in table.chunks():
        if (found := test(chunk)).any():
            row, column = np.argwhere(found)[0]
            sample, feature = str(table.ids[rows][row]), str(table.features[column])
            return f"Feature {feature!r} of sample {sample!r} is {chunk[row, column]:g}"
    return None
