"""NumPy archives: `X` or a SciPy sparse matrix, and optionally `y`, `ids` and `features`."""

from contextlib import suppress
from zipfile import BadZipFile, ZipFile

import numpy as np
from scipy import sparse

from reseed.data.labels import as_text
from reseed.data.layout.roles import is_technical
from reseed.data.names import matches
from reseed.data.options import Options
from reseed.data.readers.file import DataFile, parsing
from reseed.data.readers.matrices import decoded, select
from reseed.data.readers.npy import read_array
from reseed.data.table import Table, listing
from reseed.errors import ReseedError, did_you_mean

SPARSE_PARTS = {"format", "shape", "data", "indices", "indptr", "row", "col", "_is_array"}


def read(file: DataFile, options: Options) -> Table:
    try:
        with file.open() as stream, ZipFile(stream) as archive:
            names = [name.removesuffix(".npy") for name in archive.namelist()]
            if "X" in names or "format" not in names:
                table = Table.of_matrix(_array(archive, "X"), "X")
            else:
                with parsing("a sparse matrix"), file.open() as again:
                    table = Table.of_matrix(sparse.load_npz(again), "The sparse matrix")
                names = [name for name in names if name not in SPARSE_PARTS]
            if options.transpose:
                table.turn()
            _annotate(table, archive, names, options)
            select(table, options.selection)
            return table
    except BadZipFile:
        raise ReseedError(
            "It is empty, cut short or not a NumPy archive. "
            "Save it again with numpy.savez(path, X=matrix)."
        ) from None


def _annotate(table: Table, archive: ZipFile, names: list[str], options: Options) -> None:
    if "ids" in names:
        table.ids = _names(archive, "ids", len(table.ids))
    if "features" in names:
        table.features = _names(archive, "features", len(table.features))
    if label := options.label or ("y" if "y" in names else None):
        table.labels, table.label_name = _names(archive, label, len(table.ids)), label
        table.label_note = f"Labels come from the array {label!r}."
    others = [name for name in names if name not in ("X", "ids", "features", label)]
    named = {others[i] for found in matches(others, options.annotations) for i in found}
    for name in others:
        if name in named:
            table.annotations[name] = _names(archive, name, len(table.ids))
        elif is_technical(name) or name == "total":
            with suppress(ReseedError):  # it need not be about the samples
                table.annotations[name] = _names(archive, name, len(table.ids))
    if unused := [name for name in others if name not in table.annotations]:
        table.notes.append(f"Arrays left out: {listing(unused)}.")


def _array(archive: ZipFile, name: str) -> np.ndarray:
    names = [member.removesuffix(".npy") for member in archive.namelist()]
    if name not in names:
        raise ReseedError(
            f"It has no array {name!r}.{did_you_mean(name, names)} "
            f"Its arrays are: {listing(names) or 'none'}."
        )
    with archive.open(archive.namelist()[names.index(name)]) as stream:
        return read_array(stream, f"The array {name!r}")


def _names(archive: ZipFile, name: str, count: int) -> np.ndarray:
    array = _array(archive, name)
    if array.shape not in ((count,), (count, 1)):
        raise ReseedError(
            f"The array {name!r} has shape {array.shape}, but X calls for {count:,} entries. "
            "X must have one sample in each row, unless data.transpose=true."
        )
    return as_text(decoded(array.ravel()))
