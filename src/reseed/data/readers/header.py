"""Finding the header among the first rows of a grid of cells."""

import re
from statistics import multimode
from typing import NamedTuple

import numpy as np

from reseed.data.readers.cells import MISSING_WORDS
from reseed.data.readers.roles import role
from reseed.data.table import listing, numbered
from reseed.errors import ReseedError

NUMERIC = re.compile(r"[-+]?[.,]?\d[\d.,]*(e[-+]?\d+)?", re.IGNORECASE)
NO_VALUE = re.compile("|".join(map(re.escape, MISSING_WORDS)), re.IGNORECASE)


class Header(NamedTuple):
    names: list[str]
    body: int  # the index of the first row of data
    notes: list[str]


def find_header(rows: list[list[str]], label: str | None) -> Header:
    """The first row that spans the table. No row is empty, and cells have no outer spaces."""
    if not rows:
        raise ReseedError("It is empty. Give a table with a header and one sample in each row.")
    last_half = rows[len(rows) // 2 :]
    width = max(multimode(map(len, last_half)))
    extent = min(multimode(map(_extent, last_half)))
    top = next((i for i, row in enumerate(rows) if _spans(row, rows[i + 1 :], extent)), 0)
    lacks_one_name = top > 0 and _extent(rows[top - 1]) == extent - 1 >= 2
    if lacks_one_name and _is_data(rows[top], rows[top + 1 :], label):
        top -= 1
    names, body = rows[top], rows[top + 1 :]
    if not body:
        raise ReseedError("It has a header but no data. Add one row for each sample.")
    if not _is_data(names, body, label):
        if len(names) == width - 1 and any(row[-1] for row in body):
            names = _with_row_names(names, body)
        names = names[: max(width, _extent(names))] + [""] * (width - len(names))
        notes = [f"Rows above the header are left out: {listing(_titles(rows[:top]), 3)}."]
        return Header(names, top + 1, notes if top else [])
    if top or _may_be_names(names, body):
        raise ReseedError(
            f"The row that starts {listing(names[:4])} could be the header or a sample. Put a "
            "header with a name for every column right above the samples; if its names are "
            "numbers, add a column called 'id'."
        )
    names = numbered(width, "column ").tolist()
    return Header(names, 0, ["There is no header, so the first row is a sample."])


def _with_row_names(names: list[str], body: list[list[str]]) -> list[str]:
    """R's write.table gives its row names, which are always distinct, no header cell."""
    if len({row[0] for row in body}) < len(body):
        raise ReseedError(
            f"Its header has {len(names):,} cells, but its rows have {len(names) + 1:,}. "
            "Name every column, and quote any cell that contains the delimiter."
        )
    return ["", *names]


def _extent(row: list[str]) -> int:
    return next((i for i in range(len(row), 0, -1) if row[i - 1]), 0)


def _titles(rows: list[list[str]]) -> list[str]:
    return [" ".join(filter(None, row))[:60] for row in rows]


def _spans(row: list[str], below: list[list[str]], extent: int) -> bool:
    comment = row[0].startswith("#") and below and not any(map(NUMERIC.fullmatch, below[0]))
    return _extent(row) >= extent and not comment


def _is_data(row: list[str], below: list[list[str]], label: str | None) -> bool:
    """Whether the row has numbers wherever the rows below do, and nothing that marks a header."""
    if not any(map(NUMERIC.fullmatch, row)) or row == [str(i) for i in range(len(row))]:
        return False  # pandas calls unnamed columns 0, 1, 2...
    for i, cell in enumerate(row):
        column = [other[i] for other in below if i < len(other)]
        if (cell or i == 0) and role(cell, label) and cell not in column:
            return False
        is_word = not NUMERIC.fullmatch(cell) and not NO_VALUE.fullmatch(cell)
        if is_word and any(map(NUMERIC.fullmatch, column)):
            return False
    return True


def _may_be_names(row: list[str], below: list[list[str]]) -> bool:
    """Years or wavelengths rise along a header. A word that recurs below is a class."""
    words = {cell for cell in row if not NUMERIC.fullmatch(cell) and not NO_VALUE.fullmatch(cell)}
    if words:
        return all(words.isdisjoint(other) for other in below)
    steps = np.diff([float(cell) for cell in row if re.fullmatch(r"\d+(\.\d+)?", cell)])
    return len(steps) == len(row) - 1 >= 3 and bool((steps > 0).all())
