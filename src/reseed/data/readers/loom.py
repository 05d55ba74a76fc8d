"""Loom: dense layers of genes x cells in HDF5, with attributes for both sides."""

from functools import partial

import h5py
import numpy as np
from scipy import sparse

from reseed.data.options import Options
from reseed.data.readers.file import DataFile, parsing
from reseed.data.readers.matrices import Annotations, by_samples, chosen_layer, decoded
from reseed.data.table import Table, require_room

GENE_NAMES = ("Gene", "var_names", "gene_names", "Accession", "_index", "id")
CELL_NAMES = ("CellID", "obs_names", "cell_names", "Cell", "_index", "id")
STRIP_CELLS = 2**24


def read(file: DataFile, options: Options) -> Table:
    with parsing("a Loom file"), file.open() as stream, h5py.File(stream) as stored:
        layers = {"matrix": stored["matrix"], **stored.get("layers", {})}
        table = chosen_layer({n: partial(_table, own) for n, own in layers.items()}, options.layer)
        genes, cells = (_attributes(stored[side]) for side in ("row_attrs", "col_attrs"))
    table.ids = _names(genes, GENE_NAMES, table.ids)
    table.features = _names(cells, CELL_NAMES, table.features)
    return by_samples(table, options, genes, cells, features_in_rows=True, kind="attribute")


def _table(layer: h5py.Dataset) -> Table:
    """Counts are stored with their zeros, which are dropped a strip at a time."""
    chunk = (layer.chunks or (1, 1))[1]
    step = max(1, STRIP_CELLS // layer.shape[0] // chunk) * chunk
    if 2 * np.count_nonzero(first := layer[:, :step]) > first.size:
        require_room(layer.shape, layer.dtype.itemsize)
        return Table.of_matrix(layer[()], "The matrix")
    others = (layer[:, start : start + step] for start in range(step, layer.shape[1], step))
    strips = [sparse.csc_array(first), *map(sparse.csc_array, others)]
    return Table.of_matrix(sparse.hstack(strips, "csc"), "The matrix")


def _attributes(group: h5py.Group) -> Annotations:
    plain = (name for name, own in group.items() if own.ndim == 1 and not own.dtype.names)
    return {name: decoded(group[name][()]) for name in plain}


def _names(attributes: Annotations, usual: tuple[str, ...], numbers: np.ndarray) -> np.ndarray:
    """The format prescribes no attribute for them, so any text that is distinct will do."""
    distinct = (
        name
        for name, own in attributes.items()
        if own.dtype.kind == "U" and len(np.unique(own)) == len(own)
    )
    name = next((name for name in usual if name in attributes), None) or next(distinct, None)
    return attributes.pop(name).astype(str) if name else numbers
