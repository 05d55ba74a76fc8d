"""Parquet, and through it data frames. Columns follow the rules of a text table."""

from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from reseed.data.layout.cells import Block, Grid, parse_blocks
from reseed.data.layout.columns import Columns, titles_of
from reseed.data.layout.tables import as_table
from reseed.data.options import Options
from reseed.data.readers.file import DataFile, parsing
from reseed.data.table import Table, require_room
from reseed.errors import ReseedError

if TYPE_CHECKING:
    import pandas as pd

NUMERIC = (pa.types.is_integer, pa.types.is_floating, pa.types.is_boolean, pa.types.is_decimal)


def read(file: DataFile, options: Options) -> Table:
    with parsing("a Parquet file"), file.open() as stream:
        source = pq.ParquetFile(stream)
        wanted = _needed(source.schema_arrow, options)
        require_room((source.metadata.num_rows, len(wanted or source.schema_arrow)), 8)
        frame = source.read(wanted)
    return _from_arrow(frame, options)


def from_frame(frame: "pd.DataFrame", options: Options) -> Table:
    """Arrow takes no mixed or sparse columns, and only distinct names that are text."""
    frame = frame.set_axis(frame.columns.map(str), axis=1)
    if frame.columns.has_duplicates:
        repeated = frame.columns[frame.columns.duplicated()][0]
        raise ReseedError(f"The frame has several columns called {repeated!r}. Rename them.")
    mixed = dict.fromkeys(frame.select_dtypes(object), "string")
    dense = {n: np.asarray(own) for n, own in frame.items() if own.dtype.name.startswith("Sparse")}
    return _from_arrow(pa.Table.from_pandas(frame.assign(**dense).astype(mixed)), options)


def _needed(schema: pa.Schema, options: Options) -> list[str] | None:
    """If `data.columns` chooses some: those that a setting names, and any ids or annotations."""
    if not options.selection.columns:
        return None
    names, index = schema.names, _index_of(schema)
    mentioned = options.selection.chosen(names) | options.selection.dropped(names)
    return [
        own.name
        for i, own in enumerate(schema)
        if mentioned[i]
        or not pa.types.is_floating(own.type)
        or own.name in index
        or options.role(own.name)
    ]


def _index_of(schema: pa.Schema) -> list:
    """pandas stores a frame's index as its last columns, and a RangeIndex as its bounds."""
    return (schema.pandas_metadata or {}).get("index_columns", [])


def _from_arrow(frame: pa.Table, options: Options) -> Table:
    if 0 in (shape := frame.shape):
        raise ReseedError("It has no data. Add one row for each sample.")
    if (index := _index_of(frame.schema)) and isinstance(counted := index[0], dict):
        numbers = np.arange(counted["start"], counted["stop"], counted["step"])
        index = ["__index_level_0__"]
        # The bounds are stale if rows were taken out since, and pandas then counts from 0.
        numbers = numbers if len(numbers) == shape[0] else np.arange(shape[0])
        frame = frame.append_column(index[0], pa.array(numbers))
    stored = frame.column_names
    order = sorted(range(len(stored)), key=lambda i: stored[i] not in index)
    names = ["" if stored[i].startswith("__index_level") else stored[i].strip() for i in order]
    n_index = sum(name in index for name in stored)
    as_text = {0, *range(n_index), *options.selection.named(titles_of(names))[:2]}
    grid = Grid(np.empty((shape[0], len(stored))), {}, np.zeros(len(stored), int), {})
    for place, (i, name) in enumerate(zip(order, names, strict=True)):
        _add(grid, place, frame.column(i), place in as_text or bool(options.role(name)))
    del frame
    return as_table(Columns(names, grid, options, n_index))


def _add(grid: Grid, position: int, column: pa.ChunkedArray, as_text: bool) -> None:
    if any(is_kind(column.type) for is_kind in NUMERIC):
        grid.values[:, position] = column.cast(pa.float64(), safe=False).to_numpy()
        if as_text:
            grid.texts[position] = ["" if t == "nan" else t for t in _strings(column).to_pylist()]
        return
    parsed = parse_blocks([Block(range(1, len(column) + 1), _strings(column))], [True], False)
    grid.values[:, position], grid.word_counts[position] = (
        parsed.values[:, 0],
        parsed.word_counts[0],
    )
    grid.texts[position] = parsed.texts[0]
    if parsed.first_words:
        grid.first_words[position] = parsed.first_words[0]


def _strings(column: pa.ChunkedArray) -> pa.Array:
    if pa.types.is_nested(column.type) or pa.types.is_binary(column.type):
        return pa.array([repr(cell) for cell in column.to_pylist()])
    return column.cast(pa.string()).fill_null("").combine_chunks()
