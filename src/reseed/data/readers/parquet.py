"""Parquet, and through it data frames. Columns follow the rules of a text table."""

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from reseed.data.readers.cells import Block, Grid, parse_blocks
from reseed.data.readers.columns import as_table
from reseed.data.readers.file import DataFile, Options, parsing
from reseed.data.readers.roles import Role, role
from reseed.data.table import Table, require_room
from reseed.errors import ReseedError

NUMERIC = (pa.types.is_integer, pa.types.is_floating, pa.types.is_boolean, pa.types.is_decimal)


def read(file: DataFile, options: Options) -> Table:
    with parsing("a Parquet file"), file.open() as stream:
        source = pq.ParquetFile(stream)
        require_room((source.metadata.num_rows, len(source.schema_arrow)), 8)
        frame = source.read()
    return from_arrow(frame, options)


def from_arrow(frame: pa.Table, options: Options) -> Table:
    if 0 in (shape := frame.shape):
        raise ReseedError("It has no data. Add one row for each sample.")

    # pandas stores a frame's index as its last columns.
    index = (frame.schema.pandas_metadata or {}).get("index_columns", [])
    if index and isinstance(counted := index[0], dict):  # a RangeIndex, stored as its bounds
        numbers = np.arange(counted["start"], counted["stop"], counted["step"])
        index = ["__index_level_0__"]
        frame = frame.append_column(index[0], pa.array(numbers))
    names = frame.column_names
    order = sorted(range(len(names)), key=lambda i: names[i] not in index)
    titles = ["" if names[i].startswith("__index_level") else names[i].strip() for i in order]
    roles = [
        role(title, options.label) or (Role.INDEX if names[i] in index else None)
        for i, title in zip(order, titles, strict=True)
    ]
    grid = Grid(np.empty((shape[0], len(names))), {}, np.zeros(len(names), int), {})
    for position, i in enumerate(order):
        _add(grid, position, frame.column(i), as_text=position == 0 or roles[position] is not None)
    del frame
    return as_table(titles, roles, grid, options)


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
