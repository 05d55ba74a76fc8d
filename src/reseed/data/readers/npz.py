"""NumPy archives: `X`, and optionally `y`, `ids` and `features`."""

from typing import BinaryIO
from zipfile import BadZipFile

import numpy as np
from numpy.lib.npyio import NpzFile

from reseed.data.table import Table, listing, numbered
from reseed.errors import ReseedError, did_you_mean


def read(stream: BinaryIO, label: str | None) -> Table:
    try:
        with NpzFile(stream, allow_pickle=False) as archive:
            return _table(archive, label)
    except BadZipFile:
        raise ReseedError(
            "It is empty, cut short or not a NumPy archive. "
            "Save it again with numpy.savez(path, X=matrix)."
        ) from None


def _table(archive: NpzFile, label: str | None) -> Table:
    X = _array(archive, "X")
    if X.ndim != 2 or not X.size or X.dtype.kind not in "biuf":
        raise ReseedError(
            f"X must be a samples x features matrix of real numbers, but it has shape {X.shape} "
            f"and type {X.dtype}."
        )
    values = np.ascontiguousarray(X, np.float32 if np.can_cast(X.dtype, "f4") else np.float64)
    ids, features = (
        _names(archive, name, count) if name in archive else numbered(count)
        for name, count in zip(("ids", "features"), X.shape, strict=True)
    )
    table = Table(values, ids, features)
    if label := label or ("y" if "y" in archive else None):
        table.labels = _names(archive, label, len(X))
        table.notes.append(f"Labels come from the array {label!r}.")
    if unused := [name for name in archive if name not in ("X", "ids", "features", label)]:
        table.notes.append(f"Arrays left out: {listing(unused)}.")
    return table


def _array(archive: NpzFile, name: str) -> np.ndarray:
    if name not in archive:
        raise ReseedError(
            f"It has no array {name!r}.{did_you_mean(name, archive)} "
            f"Its arrays are: {listing(archive.files) or 'none'}."
        )
    try:
        return np.asarray(archive[name])
    except ValueError:
        raise ReseedError(
            f"The array {name!r} is damaged or holds Python objects, which are never loaded "
            "because they can run code. Save text as array.astype(str), numbers as "
            "array.astype(float)."
        ) from None


def _names(archive: NpzFile, name: str, count: int) -> np.ndarray:
    array = _array(archive, name)
    if array.shape not in ((count,), (count, 1)):
        raise ReseedError(
            f"The array {name!r} has shape {array.shape}, but X calls for {count:,} entries. "
            "X must have one sample in each row."
        )
    if array.dtype.kind == "S":
        array = np.strings.decode(array, "utf-8", "backslashreplace")
    if array.dtype.kind == "f":
        array = np.where(np.isnan(array), "", array.astype(str))
    return array.astype(str).ravel()
