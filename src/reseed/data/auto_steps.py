"""Settling the steps that were left at `auto`, by what the values are. Labels play no part."""

from collections.abc import Mapping
from enum import Enum
from typing import Any

import numpy as np

from reseed.data import cytometry
from reseed.data.layout.known_names import are_features
from reseed.data.settings import AUTO, CYTOMETRY, SINGLE_CELL
from reseed.data.table import Table
from reseed.data.variability import are_logged
from reseed.errors import Unclear

MOST_CELLS = 1_000_000  # that are looked at
LEAST_COUNTED, MANY_FEATURES = 20, 100
PER_CELL = 10_000


class Values(Enum):
    COUNTS = "counts"
    AMOUNTS = "amounts that span orders of magnitude"
    LOGGED = "logged already"
    CENTRED = "partly negative, as logged or scaled ones are"
    OTHER = "of no known kind"


def settled_filling(table: Table, asked: str) -> str:
    """The median stands in for a value that is unknown, but many tables leave a zero blank."""
    if asked != AUTO or table.is_sparse:
        return "median" if asked == AUTO else asked
    cells = _excerpt(table)
    blank = np.isnan(cells)
    blank = blank[~blank.all(axis=1)][:, ~blank.all(axis=0)]  # what is empty will be left out
    share = blank.mean() if blank.size else 0
    lacks_zeros = share > 0.2 and np.nanmin(cells) > 0 and _kind(cells) is Values.COUNTS
    if share > 0.5 or lacks_zeros:
        raise Unclear(
            f"{share:.0%} of the data's cells are blank. Say what a blank means.",
            {
                "a blank is a zero, as for a taxon that is absent": {"missing": "zero"},
                "it is unknown, and its feature's median may stand in": {"missing": "median"},
            },
        )
    return "median"


def settled_steps(
    table: Table, asked: Mapping[str, Any], assay: str | None, columns: np.ndarray
) -> dict[str, Any]:
    """The table is clean, and gets a note on each decision. `columns` are as they were read."""
    cells = _excerpt(table)
    values = _kind(cells)
    if values is not Values.CENTRED and table.cells.min(initial=0) < 0:
        values = Values.CENTRED
    steps = {"normalize": False, "log": False, "arcsinh": False, "top_by": "variance"}
    if assay == CYTOMETRY:
        steps |= _for_cytometry(table, asked, columns, cells)
    elif assay == SINGLE_CELL:
        steps |= _for_single_cells(table, asked, values)
    else:
        steps |= _for_any_table(table, asked, values, cells)
    if asked["log"] is True and values is Values.LOGGED:
        table.notes.append(
            "Warning: the values seem to be logged already, since they are small and not whole "
            "numbers. They are logged again, as data.log=true asks."
        )
    settled = {key: steps[key] if value == AUTO else value for key, value in asked.items()}
    # Dispersion takes counts that are logged, and not changed further.
    is_logged = settled["log"] or values is Values.LOGGED
    if asked["top_by"] == AUTO and (settled["standardize_samples"] or not is_logged):
        settled["top_by"] = "variance"
    return settled


def totals_of(table: Table) -> np.ndarray | None:
    """Each sample's, if the values are counts or like amounts, so that a total is a depth."""
    is_counted = _kind(_excerpt(table)) in (Values.COUNTS, Values.AMOUNTS)
    has_depth = is_counted and (
        len(table.features) >= MANY_FEATURES or are_features(table.features.tolist())
    )
    return table.values.sum(axis=1, dtype=np.float64) if has_depth else None


def _for_cytometry(
    table: Table, asked: Mapping[str, Any], columns: np.ndarray, cells: np.ndarray
) -> dict[str, Any]:
    if asked["arcsinh"] != AUTO or asked["log"] is True:
        return {}
    if are_logged(cells):
        table.notes.append("The values are transformed already, so arcsinh is not applied.")
        return {}
    cofactor = cytometry.cofactor(columns, cells)
    kind = "flow" if cofactor == cytometry.FLOW_COFACTOR else "mass"
    table.notes.append(
        f"The values are taken as arcsinh(x / {cofactor}), as is usual in {kind} cytometry. "
        "data.arcsinh sets another cofactor."
    )
    return {"arcsinh": cofactor}


def _for_single_cells(table: Table, asked: Mapping[str, Any], values: Values) -> dict[str, Any]:
    if values not in (Values.LOGGED, Values.CENTRED):
        return {"normalize": PER_CELL, "log": True, "top_by": "dispersion"}
    if skipped := [f"data.{key}" for key in ("normalize", "log") if asked[key] == AUTO]:
        table.notes.append(
            f"The values are {values.value}, so {' and '.join(skipped)} "
            f"{'are' if len(skipped) > 1 else 'is'} skipped."
        )
    return {"top_by": "dispersion" if values is Values.LOGGED else "variance"}


def _for_any_table(
    table: Table, asked: Mapping[str, Any], values: Values, cells: np.ndarray
) -> dict[str, Any]:
    n_features = len(table.features)
    if n_features < MANY_FEATURES and cytometry.has_scatter(table.features):
        table.notes.append("These look like a cytometer's channels. data=cytometry suits those.")
    if values not in (Values.COUNTS, Values.AMOUNTS) or n_features < LEAST_COUNTED:
        return {}
    of_genes = are_features(table.features.tolist())
    if values is Values.AMOUNTS and n_features < MANY_FEATURES and not of_genes:
        return {}
    # A sample's total means its depth only if all the features have one unit.
    has_one_unit = values is Values.COUNTS or (sums := cells.sum(axis=0)).max() < sums.sum() / 5
    have_depth = of_genes or (has_one_unit and n_features >= MANY_FEATURES)
    steps: dict[str, Any] = {"top_by": "dispersion"} if values is Values.COUNTS else {}
    if asked["log"] != AUTO or asked["arcsinh"] not in (AUTO, False):
        return steps
    is_normalized = have_depth and asked["normalize"] == AUTO
    done = "scaled to the same total in each sample, and logged" if is_normalized else "logged"
    table.notes.append(
        f"The values are {values.value}, so they are {done}. data.log=false keeps them as they are."
    )
    return steps | {"normalize": is_normalized, "log": True}


def _kind(cells: np.ndarray) -> Values:
    if not (positive := cells[cells > 0]).size:
        return Values.OTHER
    if np.nanmin(cells) < 0:
        return Values.CENTRED
    largest = positive.max()
    if are_logged(positive):
        return Values.LOGGED if largest > 1 else Values.OTHER
    if np.mean(positive % 1 == 0) > 0.5:  # estimated counts are mostly whole too
        # Ratings, genotypes and pixels have a ceiling, near which many of them lie.
        least = 2 if 2 * positive.size < cells.size else 5
        has_tail = largest > least and np.mean(positive > largest / 2) < 0.15
        return Values.COUNTS if has_tail else Values.OTHER
    typical, high = np.quantile(positive, [0.5, 0.999])
    return Values.AMOUNTS if high > 20 * typical else Values.OTHER


def _excerpt(table: Table) -> np.ndarray:
    """Evenly spaced rows."""
    rows = table.values[:: -(-np.prod(table.values.shape) // MOST_CELLS) or 1]
    return rows.toarray() if table.is_sparse else rows
