"""AnnData files: `X`, a layer or an embedding, with labels from `obs`."""

import warnings
from typing import Any

import anndata
import h5py
import numpy as np
from scipy import sparse

from reseed.data.readers.file import DataFile, Options, parsing
from reseed.data.readers.roles import choose, folded
from reseed.data.table import Table, listing, numbered, require_room
from reseed.errors import ReseedError


def read(file: DataFile, options: Options) -> Table:
    if file.compression:
        raise ReseedError("An .h5ad is read in place. Unpack it first.")
    with parsing("an AnnData file"), warnings.catch_warnings(action="ignore"):
        with h5py.File(file.path) as stored:
            if isinstance(dense := stored.get("X"), h5py.Dataset):
                require_room(dense.shape, dense.dtype.itemsize)
        data = anndata.read_h5ad(file.path)
    return as_table(data, options)


def rows(file: DataFile) -> list[list[str]]:
    """`obs`, as a label file."""
    with parsing("an AnnData file"), warnings.catch_warnings(action="ignore"):
        data = anndata.read_h5ad(file.path, backed="r")
        obs = data.obs
        data.file.close()
    cells = np.where(obs.isna(), "", np.array(obs.astype(str), str)).tolist()
    body = ([str(name), *row] for name, row in zip(obs.index, cells, strict=True))
    return [["id", *map(str, obs.columns)], *body]


def as_table(data: anndata.AnnData, options: Options) -> Table:
    choices = _matrices(data)
    names = list(choices)
    name = names[choose(names, options.layer or "X", "layer", "data.layer")]
    matrix, features = choices[name]
    if hasattr(matrix, "to_memory"):  # sparse, and backed by its file
        matrix = matrix.to_memory()
    table = Table.of_matrix(matrix if sparse.issparse(matrix) else np.asarray(matrix), name)
    table.ids, table.features = np.array(data.obs_names, str), np.array(features, str)
    if others := [other for other in names if other != name]:
        table.notes.append(f"The matrix is {name!r}. data.layer can choose {listing(others)}.")
    if options.transpose:
        table.turn()
    _label(table, data.var if options.transpose else data.obs, options.label)
    return table


def _matrices(data: anndata.AnnData) -> dict[str, tuple[Any, Any]]:
    """Each matrix with a row for each cell, and the names of its columns."""
    found = {} if data.X is None else {"X": (data.X, data.var_names)}
    if data.raw is not None:
        found["raw"] = data.raw.X, data.raw.var_names
    found |= {name: (layer, data.var_names) for name, layer in data.layers.items() if name}
    for name, embedding in data.obsm.items():
        found.setdefault(name, (embedding, numbered(embedding.shape[-1], f"{name}_")))
    return found


def _label(table: Table, annotations: Any, label: str | None) -> None:
    names = [str(name) for name in annotations.columns]
    if label is not None or "label" in map(folded, names):
        index = choose(names, label or "label", "column", "data.label in obs")
        column = annotations.iloc[:, index]
        table.labels = np.where(column.isna(), "", np.array(column.astype(str), str))
        table.label_note = f"Labels come from obs[{names[index]!r}]."
    elif groups := list(annotations.select_dtypes(exclude="number").columns):
        table.label_note = f"Labels could come from {listing(groups)}: set data.label."
