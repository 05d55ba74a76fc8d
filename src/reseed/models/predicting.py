"""`reseed predict`: new samples in a saved model's clusters."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from reseed.data import in_memory
from reseed.data.names import ANY, Selection, folded
from reseed.data.readers import DataFile, Options
from reseed.data.readers.file import FORMATS_WITH
from reseed.data.readers.matrices import annotations_of
from reseed.data.settings import KEYS, Settings
from reseed.data.table import Table
from reseed.errors import ReseedError
from reseed.models.model import Model
from reseed.models.modelling import fit_model
from reseed.python_wording import for_python
from reseed.result import Configuration, StudyResult, choosing

_models: WeakKeyDictionary[Configuration, Model] = WeakKeyDictionary()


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
        `transpose`, `header`, `columns`, `drop`, `sheet`, `layer` and `compensate`, as the `data.*`
        keys. By default a file is read as the study's was.

    Examples
    --------
    >>> placed = reseed.predict("model.npz", new_samples)  # doctest: +SKIP
    >>> placed[placed["cluster"] == -1]  # doctest: +SKIP
    """
    if not isinstance(model, str | Path):
        raise ReseedError("The first argument is the model's file, such as `export(...).model`.")
    return _predict(Model.load(Path(model).expanduser()), X, fill, device, reading)


@partial(for_python, data_keys=KEYS)
def predict_from_result(
    study: StudyResult,
    X: Any,
    config: str | None,
    fill: bool = False,
    device: str = "auto",
    data_path: str | None = None,
    **reading: Any,
) -> pd.DataFrame:
    """This model never leaves the process, so it may keep the samples that make it exact."""
    c = choosing.clustering(study, config)
    if c not in _models:
        _models[c] = fit_model(study, c, data_path, keep_samples=True, device=device)[0]
    return _predict(_models[c], X, fill, device, reading)


def _predict(
    saved: Model, X: Any, fill: bool, device: str, reading: dict[str, Any]
) -> pd.DataFrame:
    if isinstance(X, str | Path):
        table = _from_file(DataFile(Path(X).expanduser()), saved, reading)
    else:
        table = _from_memory(X, saved, reading.get("layer") or saved.reading["layer"])
    placed = saved.predict(table, fill_absent=fill, device=device)
    if (index := in_memory.index_of(X, table.ids)) is not None:
        placed.index = index
    placed.attrs |= {"notes": table.notes, "configuration": saved.title}
    return placed


def _from_file(file: DataFile, model: Model, reading: dict[str, Any]) -> Table:
    """It is read as the study's file was, as far as that applies to it."""
    usual = {
        key: value
        for key, value in model.reading.items()
        if file.format in FORMATS_WITH.get(key, [file.format])
    }
    options = Settings.parse(usual | reading | {"path": file.path}).options
    if not reading.keys() & {"columns", "drop"}:
        options = options._replace(selection=replace(options.selection, optional=True))
    known = frozenset(model.recipe.features.tolist() if model.recipe.has_names else ())
    return file.read(options._replace(features=known, annotations=_batch_column(model)))


def _batch_column(model: Model) -> tuple[str, ...]:
    return tuple(filter(None, [model.recipe.steps.get("batch")]))


def _from_memory(X: Any, model: Model, layer: str | None) -> Table:
    if isinstance(X, pd.DataFrame | pd.Series):
        frame = X.to_frame().T if isinstance(X, pd.Series) else X
        return _from_frame(frame.rename(columns=str), model)
    rows = X if hasattr(X, "shape") and len(X.shape) == 2 else np.atleast_2d(X)
    return in_memory.read(rows, Options(layer=layer if hasattr(X, "obs") else None))


def _from_frame(frame: pd.DataFrame, model: Model) -> Table:
    """Its ids are found as a study finds them, so that both outputs can be joined."""
    is_feature = frame.columns.isin(model.recipe.features) & model.recipe.has_names
    if not is_feature.any():
        return in_memory.read(frame, Options(transpose=False, selection=Selection((ANY,))))
    try:
        values = frame.loc[:, is_feature].to_numpy(float, copy=True, na_value=np.nan)
    except (ValueError, TypeError) as error:
        raise ReseedError(f"The frame's features must be numbers: {error}") from None
    ids = in_memory.ids_of(frame.loc[:, ~is_feature])
    wanted = {folded(name) for name in _batch_column(model)}
    annotations = annotations_of(frame.filter([c for c in frame if folded(str(c)) in wanted]))
    return Table(values, ids, np.array(frame.columns[is_feature], str), annotations=annotations)
