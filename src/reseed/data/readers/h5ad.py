"""AnnData in HDF5 or Zarr. Of `X`, the layers and the embeddings, only the chosen one is read."""

import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any

import anndata
import h5py
import numpy as np
import pandas as pd
from anndata.io import read_elem
from scipy import sparse

from reseed.data.labels import as_text
from reseed.data.options import Options
from reseed.data.readers.file import DataFile, parsing
from reseed.data.readers.formats import ending
from reseed.data.readers.matrices import annotations_of, by_samples, chosen_layer
from reseed.data.table import Table, require_room
from reseed.errors import ReseedError
from reseed.records import numbered


def read(file: DataFile, options: Options) -> Table:
    with _opened(file) as data:
        return as_table(data, options)


def rows(file: DataFile) -> list[list[str]]:
    """`obs`, as a label file."""
    with _opened(file) as data:
        obs = _loaded(_part(data, "obs"))
    columns = [as_text(own).tolist() for own in annotations_of(obs).values()]
    body = (list(row) for row in zip(map(str, obs.index), *columns, strict=True))
    return [["id", *map(str, obs.columns)], *body]


def as_table(data: Any, options: Options) -> Table:
    """From an AnnData object, or from the group in which one is stored."""
    obs, var = (_loaded(_part(data, name)) for name in ("obs", "var"))
    table = chosen_layer(_layers(data, var), options.layer, usual="X")
    table.ids = np.array(obs.index, str)
    of_columns = (
        annotations_of(var) if options.transpose and len(var) == len(table.features) else {}
    )
    return by_samples(table, options, annotations_of(obs), of_columns, kind="obs column")


@contextmanager
def _opened(file: DataFile) -> Iterator[Any]:
    is_zarr = ending(file.path) == ".zarr" or file.path.is_dir()
    if file.compression and not (is_zarr and file.compression == ".zip"):
        raise ReseedError("An AnnData file is read in place. Unpack it first.")
    with parsing("an AnnData file"), warnings.catch_warnings(action="ignore"):
        if is_zarr:
            import zarr

            store = zarr.storage.ZipStore(file.path, mode="r") if file.compression else file.path
            root = zarr.open_group(
                store, mode="r", use_consolidated=False
            )  # which parses all `uns`
            yield root if "obs" in root else root[next(root.group_keys())]  # a zipped folder
            return
        with h5py.File(file.path) as stored:
            is_current = isinstance(stored["obs"], h5py.Group)  # since anndata 0.7
            yield stored if is_current else anndata.read_h5ad(file.path)


def _layers(data: Any, var: pd.DataFrame) -> dict[str, Callable[[], Table]]:
    """Each matrix with a row for each cell."""
    found: dict[str, Callable[[], Table]] = {}
    if _is_there(X := _part(data, "X")):
        found["X"] = partial(_table, "X", X, var)
    if _is_there(raw := _part(data, "raw")):
        found["raw"] = partial(_table, "raw", _part(raw, "X"), _part(raw, "var"))
    for group, features in ("layers", var), ("obsm", None):
        matrices: Mapping[str, Any] = _part(data, group) or {}
        for name in filter(None, matrices):
            found.setdefault(name, partial(_table, name, matrices[name], features))
    return found


def _table(name: str, stored: Any, var: Any) -> Table:
    if _is_stored(stored) and hasattr(stored, "shape"):
        require_room(stored.shape, stored.dtype.itemsize)
    elif _is_stored(stored) and "indices" in stored:
        shape, cells = stored.attrs["shape"], stored["data"]
        require_room(shape, (cells.dtype.itemsize + 4) * cells.size / max(np.prod(shape), 1))
    matrix = _loaded(stored)
    if hasattr(matrix, "to_memory"):  # sparse, and backed by its file
        matrix = matrix.to_memory()
    elif not _is_stored(stored):  # the caller's own, which preprocessing must not change
        matrix = (
            sparse.csr_array(matrix, copy=True) if sparse.issparse(matrix) else np.array(matrix)
        )
    table = Table.of_matrix(matrix if sparse.issparse(matrix) else np.asarray(matrix), name)
    embedded = numbered(matrix.shape[1], f"{name}_")
    table.features = embedded if var is None else np.array(_loaded(var).index, str)
    return table


def _is_stored(element: Any) -> bool:
    return type(element).__module__.startswith(("h5py", "zarr"))


def _is_there(element: Any) -> bool:
    is_null = _is_stored(element) and element.attrs.get("encoding-type") == "null"
    return element is not None and not is_null


def _part(data: Any, name: str) -> Any:
    return data.get(name) if _is_stored(data) else getattr(data, name)


def _loaded(element: Any) -> Any:
    return read_elem(element) if _is_stored(element) else element
