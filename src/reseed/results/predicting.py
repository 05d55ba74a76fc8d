"""`reseed predict`: new samples in a saved model's clusters."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from reseed.data import in_memory
from reseed.data.readers import DataFile, Options
from reseed.data.table import Table
from reseed.errors import ReseedError
from reseed.results.model import Model

READ_BY = {"layer": "h5ad", "sheet": "spreadsheet"}


def predict(
    model: str | Path, X: Any, *, fill: bool = False, device: str = "auto", **reading: Any
) -> pd.DataFrame:
    """A row per sample: its `id` and `cluster`, its `nearest` cluster and the `distance` to it.

    `cluster` is -1 for a sample unlike any of the study's. `attrs["notes"]` says what was done.

    Parameters
    ----------
    model
        A file that `export` wrote.
    X
        A file in any format that a study reads; or a DataFrame, an AnnData object, a sparse matrix
        or an array. It is as raw as the study's data was. Features are matched by name.
    fill
        Whether the study's medians stand in for features that are absent.
    device
        `"cpu"`, `"cuda"`, or `"auto"` for a GPU where it is faster.
    reading
        `transpose`, `sheet` and `layer`. The last two are by default the study's.
    """
    if not isinstance(model, str | Path):
        raise ReseedError("The first argument is the model's file, such as `export(...).model`.")
    saved = Model.load(Path(model).expanduser())
    if isinstance(X, str | Path):
        table = _from_file(DataFile(Path(X).expanduser()), saved, reading)
    else:
        table = _from_memory(X, saved, reading.get("layer") or saved.reading["layer"])
    table.drop_label_notes()
    placed = saved.predict(table, fill_absent=fill, device=device)
    placed.attrs |= {"notes": table.notes, "configuration": saved.title}
    return placed


def _from_file(file: DataFile, model: Model, reading: dict[str, Any]) -> Table:
    known = set(model.recipe.features.tolist() if model.recipe.has_names else ())

    def are_samples(names: Sequence[str]) -> float:
        return -len(known.intersection(names))

    usual = {key: model.reading[key] for key, format in READ_BY.items() if file.format == format}
    usual = {key: str(value) for key, value in usual.items() if value is not None}
    return file.read(Options(**usual | reading, are_samples=are_samples))


def _from_memory(X: Any, model: Model, layer: str | None) -> Table:
    if hasattr(X, "write_h5ad"):
        from reseed.data.readers.h5ad import as_table

        table = as_table(X, Options(layer=layer))
    elif isinstance(X, pd.DataFrame | pd.Series):
        frame = X.to_frame().T if isinstance(X, pd.Series) else X
        table = _from_frame(frame.rename(columns=str), model)
    else:
        table = Table.of_matrix(X if sparse.issparse(X) else np.atleast_2d(X), "X")
    table.values = table.values.copy()  # preprocessing works in place
    return table


def _from_frame(frame: pd.DataFrame, model: Model) -> Table:
    """Its ids are found as a study finds them, so that both outputs can be joined."""
    is_feature = frame.columns.isin(model.recipe.features) & model.recipe.has_names
    if not is_feature.any():
        return in_memory.from_frame(frame, Options(transpose=False))
    try:
        values = frame.loc[:, is_feature].to_numpy(float, na_value=np.nan)
    except (ValueError, TypeError) as error:
        raise ReseedError(f"The frame's features must be numbers: {error}") from None
    ids = in_memory.ids_of(frame.loc[:, ~is_feature])
    return Table(values, ids, np.array(frame.columns[is_feature], str))
