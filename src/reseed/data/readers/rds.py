"""R objects: a matrix, a data frame, a Seurat object or a SummarizedExperiment.

The file is parsed as data, and no R code in it is run.
"""

import warnings
from collections.abc import Callable, Mapping
from functools import partial
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd
import rdata
from rdata.parser import RData, RObject, RObjectType
from scipy import sparse

from reseed.data.layout.cells import Grid
from reseed.data.layout.columns import Columns
from reseed.data.layout.known_names import are_features
from reseed.data.layout.tables import as_table
from reseed.data.options import Options
from reseed.data.readers.file import DataFile, parsing
from reseed.data.readers.matrices import annotations_of, by_samples, chosen_layer
from reseed.data.readers.parquet import from_frame
from reseed.data.table import Table
from reseed.errors import ReseedError
from reseed.records import are_numbered

Layers = dict[str, Callable[[], Table]]


def read(file: DataFile, options: Options) -> Table:
    with parsing("an R object that saveRDS wrote"), file.open() as stream:
        with warnings.catch_warnings(action="ignore"):
            stored = rdata.conversion.convert(_without_code(rdata.parser.parse_file(stream)))
        slots = vars(stored) if isinstance(stored, SimpleNamespace) else {}
        if "meta.data" in slots:
            return _seurat(slots, options)
        if "colData" in slots:
            return _summarized_experiment(slots, options)
        # A list, such as edgeR's or tximport's, has `counts` with a sample in each column.
        by_columns = options._replace(transpose=options.transpose is not False)
        parts = stored if isinstance(stored, Mapping) else {"matrix": stored}
        tables = {
            str(name): partial(_plain, part, by_columns if name == "counts" else options)
            for name, part in parts.items()
            if _is_matrix(part)
        }
        if not tables:
            raise ReseedError(
                "It holds no matrix, data frame, Seurat object or SummarizedExperiment. In R, "
                "save the measurements as a matrix, with saveRDS."
            )
        return chosen_layer(tables, options.layer, usual="counts" if len(tables) > 1 else None)


def _without_code(parsed: RData) -> RData:
    """Seurat logs its commands with the functions that they took, which rdata cannot convert."""
    pending: list[Any] = [parsed.object]
    while pending:
        if isinstance(own := pending.pop(), list | tuple):
            pending += own
        elif isinstance(own, RObject) and own.info.type in (RObjectType.CLO, RObjectType.ENV):
            own.info.type, own.info.object, own.attributes = RObjectType.NILVALUE, False, None
        elif isinstance(own, RObject) and own.info.type is not RObjectType.STR:
            pending += own.value, own.attributes
    return parsed


def _plain(stored: Any, options: Options) -> Table:
    """R has no rule for which way round these are, but sparse ones are nearly always counts."""
    if isinstance(stored, pd.DataFrame):
        return from_frame(stored, options)
    table = _table(stored)
    if table.is_sparse or are_numbered(table.features):
        turned = table.is_sparse and not are_features(table.features.tolist())
        if options.transpose is None:
            side = "Columns" if turned else "Rows"
            table.notes.append(f"{side} are taken as samples. data.transpose overrules.")
        return by_samples(table, options, features_in_rows=turned)
    values = np.column_stack([np.full(len(table.ids), np.nan), table.values])
    grid = Grid(values, {0: table.ids.tolist()}, np.zeros(values.shape[1], int), {})
    return as_table(Columns(["", *table.features.tolist()], grid, options))


def _seurat(slots: dict[str, Any], options: Options) -> Table:
    """The counts come first: those of the assay RNA, or else of the active one."""
    cells, assays = slots["meta.data"], slots["assays"]
    first = "RNA" if "RNA" in assays else slots["active.assay"][0]
    layers: Layers = {}
    for name in sorted(assays, key=lambda name: name != first):
        prefix = "" if name == first else f"{name}/"
        layers |= {prefix + key: own for key, own in _layers_of(vars(assays[name])).items()}
    for name, reduction in (slots.get("reductions") or {}).items():
        layers.setdefault(str(name), partial(_embedding, vars(reduction)["cell.embeddings"]))
    table = chosen_layer(layers, options.layer)
    cells = cells.assign(ident=slots["active.ident"]).loc[table.features]
    annotations = annotations_of(cells)
    return by_samples(
        table, options, {}, annotations, features_in_rows=True, kind="meta.data column"
    )


def _layers_of(assay: dict[str, Any]) -> Layers:
    if "layers" not in assay:
        slots = (name for name in ("counts", "data", "scale.data") if _is_matrix(assay[name]))
        return {name: partial(_table, assay[name]) for name in slots}
    # Seurat 5 may split a layer by sample, as counts.1 and counts.2.
    kinds = {str(name): _kind_of_layer(str(name)) for name in assay["layers"]}
    ordered = sorted(set(kinds.values()), key=lambda kind: (kind != "counts", kind))
    return {
        kind: partial(_joined, assay, [name for name in kinds if kinds[name] == kind])
        for kind in ordered
    }


def _kind_of_layer(name: str) -> str:
    return next((kind for kind in ("counts", "data") if name.startswith(f"{kind}.")), name)


def _joined(assay: dict[str, Any], names: list[str]) -> Table:
    """Each layer has the genes and cells that the assay's two tables of membership give it."""
    genes, cells = (assay[side].to_pandas().astype(bool) for side in ("features", "cells"))
    present = genes[names].any(axis=1)
    parts = []
    for name in names:
        own = sparse.coo_array(_table(assay["layers"][name]).values)
        rows = np.flatnonzero(genes[name][present])[own.row]
        parts.append(sparse.csc_array((own.data, (rows, own.col)), (present.sum(), own.shape[1])))
    ids = np.concatenate([np.array(cells.index[cells[name]], str) for name in names])
    return Table(sparse.hstack(parts, "csc"), np.array(genes.index[present], str), ids)


def _embedding(stored: Any) -> Table:
    table = _table(stored)
    table.turn()
    return table


def _summarized_experiment(slots: dict[str, Any], options: Options) -> Table:
    assays = vars(vars(slots["assays"])["data"])["listData"]
    named = assays if isinstance(assays, Mapping) else dict(enumerate(assays, start=1))
    ordered = sorted(named, key=lambda name: name != "counts")
    table = chosen_layer({str(n): partial(_table, named[n]) for n in ordered}, options.layer)
    samples, genes = vars(slots["colData"]), slots.get("NAMES")
    if ranges := vars(slots["rowRanges"]) if "rowRanges" in slots else None:
        genes = vars(ranges.get("partitioning") or ranges["ranges"])["NAMES"]
    table.ids, table.features = (
        _names(genes, table.ids),
        _names(samples["rownames"], table.features),
    )
    columns = dict(samples["listData"] or {})
    plain = {name: own for name, own in columns.items() if np.shape(own) == table.features.shape}
    annotations = annotations_of(pd.DataFrame(plain))
    return by_samples(table, options, {}, annotations, features_in_rows=True, kind="colData column")


def _is_matrix(stored: Any) -> bool:
    shape = getattr(stored, "Dim", getattr(stored, "shape", ()))
    return len(shape) == 2 and all(shape)


def _table(stored: Any) -> Table:
    """With its rows and columns as R has them."""
    if isinstance(stored, SimpleNamespace):
        slots, shape = vars(stored), tuple(stored.Dim)
        if "p" in slots:
            matrix = sparse.csc_array((stored.x, stored.i, stored.p), shape)
        elif "j" in slots:
            matrix = sparse.coo_array((stored.x, (stored.i, stored.j)), shape)
        else:
            matrix = np.reshape(stored.x, shape, order="F")
        names = stored.Dimnames
        rows, columns = names.values() if isinstance(names, Mapping) else names
    else:
        matrix = np.ma.filled(np.ma.asarray(getattr(stored, "values", stored), float), np.nan)
        sides = getattr(stored, "dims", (None, None))
        rows, columns = (getattr(stored, "coords", {}).get(side) for side in sides)
    table = Table.of_matrix(matrix, "The matrix")
    table.ids, table.features = _names(rows, table.ids), _names(columns, table.features)
    return table


def _names(stored: Any, numbers: np.ndarray) -> np.ndarray:
    return np.array(stored, str) if np.shape(stored) == numbers.shape else numbers
