"""A whole study from Python, in one call."""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from reseed.data import in_memory
from reseed.errors import ReseedError
from reseed.report.folder import folder_for
from reseed.spreadsheet import read_csv
from reseed.sweep import app
from reseed.sweep.arguments import GROUPS, LIST_KEYS, render

LABEL = "given label"
TABLES = ("recommendation", "stability", "coverage")


@dataclass(frozen=True)
class Results:
    """Of every run in the experiment."""

    recommendation: pd.DataFrame
    stability: pd.DataFrame
    coverage: pd.DataFrame
    report: Path


def run_study(
    X: Any,
    labels: Any = None,
    *,
    study: str | Path = "quick",
    name: str = "study",
    data: Mapping[str, Any] | str | None = None,
    **settings: Any,
) -> Results:
    """`reseed run` on data in memory: the same runs, store and report, in the working folder.

    Parameters
    ----------
    X
        A pandas DataFrame, an AnnData object, a sparse matrix or an array; samples in rows.
    labels
        The name of a column of the frame or of `obs`, or one label for each sample.
    study
        A preset, or the path of a YAML file.
    name
        The MLflow experiment.
    data
        The `data.*` keys, such as `{"log": True}`; or a preset, such as `"single_cell"`.
    settings
        Any other key. A list or a range is swept: `seed=range(25)`.
    """
    keys = (
        {"data": data}
        if isinstance(data, str)
        else {f"data.{k}": v for k, v in (data or {}).items()}
    )
    with TemporaryDirectory() as scratch:
        path, label = _save(X, labels, Path(scratch, folder_for([name]).name))
        keys = (
            {"data.transpose": False}
            | keys
            | {"data.path": str(path), "data.label": label, "name": name, **settings}
        )
        try:
            app.run([f"study={study}", *(_argument(key, value) for key, value in keys.items())])
        except SystemExit:
            raise ReseedError("Some runs failed; they are listed above.") from None
    folder = folder_for([name])
    tables = {table: read_csv(folder / f"{table}.csv") for table in TABLES}
    return Results(**tables, report=(folder / "index.html").absolute())


def _argument(key: str, value: Any) -> str:
    plain = value.tolist() if isinstance(value, np.ndarray | np.generic) else value
    if key in LIST_KEYS:
        return f"{key}={render(list(plain))}"
    values = plain if isinstance(plain, list | tuple | range) else [plain]
    return f"{key}={','.join(map(str if key in GROUPS else render, values))}"


def _save(X: Any, labels: Any, stem: Path) -> tuple[Path, str | None]:
    """As a file, so that one reader serves both, and workers in other processes can read it."""
    label = labels if isinstance(labels, str) else None
    given: dict[str, Any] = {}
    if labels is not None and label is None:
        label, given = LABEL, {LABEL: in_memory.labels_for(X, labels)}
    if isinstance(X, pd.DataFrame):
        path = Path(f"{stem}.parquet")
        in_memory.storable(X.assign(**given)).to_parquet(path)
    elif hasattr(X, "write_h5ad"):
        path = Path(f"{stem}.h5ad")
        parts = {part: getattr(X, part) for part in ("var", "obsm", "layers", "raw")}
        with warnings.catch_warnings(action="ignore"):
            type(X)(X.X, X.obs.assign(**given), **parts).write_h5ad(path)
    else:
        path = Path(f"{stem}.npz")
        arrays: dict[str, Any] = {"X": X}
        if sparse.issparse(X):
            parts = {
                part: getattr(X.tocsr(), part) for part in ("data", "indices", "indptr", "shape")
            }
            arrays = {"format": "csr", **parts}
        np.savez(path, **arrays, **given)
    return path, label
