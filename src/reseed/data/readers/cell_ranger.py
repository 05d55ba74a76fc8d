"""Cell Ranger's HDF5 matrices. Version 2 has a group for each genome."""

from functools import partial

import h5py
from scipy import sparse

from reseed.data.options import Options
from reseed.data.readers.file import DataFile, parsing
from reseed.data.readers.matrices import by_samples, chosen_layer, decoded, keep_genes
from reseed.data.table import Table
from reseed.errors import ReseedError


def read(file: DataFile, options: Options) -> Table:
    with parsing("an HDF5 file"), file.open() as stream, h5py.File(stream) as stored:
        if "obs" in stored:
            from reseed.data.readers import h5ad

            return h5ad.read(file, options)
        groups = {
            name: partial(_table, group, options)
            for name, group in stored.items()
            if isinstance(group, h5py.Group) and {"barcodes", "indptr"} <= group.keys()
        }
        if not groups:
            raise ReseedError(
                "It is neither a Cell Ranger matrix nor AnnData. Save it as .h5ad, or as text."
            )
        table = chosen_layer(groups, options.layer, usual="matrix" if len(groups) > 1 else None)
    return by_samples(table, options, features_in_rows=True)


def _table(group: h5py.Group, options: Options) -> Table:
    parts = tuple(group[name][()] for name in ("data", "indices", "indptr"))
    table = Table.of_matrix(sparse.csc_array(parts, tuple(group["shape"])), "The matrix")
    table.ids = decoded(group.get("features/name", group.get("gene_names"))[()])
    table.features = decoded(group["barcodes"][()])
    if "features" in group:
        keep_genes(table, decoded(group["features/feature_type"][()]), options)
    return table
