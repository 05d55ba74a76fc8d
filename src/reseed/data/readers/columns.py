"""A grid of cells to a table: which columns are the ids, the labels and the features."""

import re
from collections.abc import Callable, Iterable
from itertools import compress

import numpy as np

from reseed.data.readers.cells import Block, Grid, parse_blocks, uses_decimal_comma
from reseed.data.readers.header import Header, find_header
from reseed.data.readers.roles import Role, folded, role
from reseed.data.table import Table, listing, numbered
from reseed.errors import ReseedError, did_you_mean

TOTAL = re.compile(r"(grand )?totals?:?|sum:?", re.IGNORECASE)
DRESSED_NUMBER = re.compile(r"[-+(<>$€£ ]*\d[\d.,'’\s]*([-)%$€£]|\s[^\d\s]{1,5})?")  # noqa: RUF001
MIN_COUNTED_ROWS = 10  # a shorter run of 1, 2, 3... may well be measured


def read_grid(
    preview: list[list[str]],
    blocks: Callable[[int, int], Iterable[Block]],
    label: str | None,
    expect_decimal_comma: bool = False,
) -> Table:
    """`preview` is the first rows. `blocks(skip, width)` gives every row after the first `skip`."""
    header = find_header(preview, label)
    roles = [role(name, label) for name in header.names]
    measured = [role is None for role in roles]
    cells = (cell for row in preview[header.body :] for cell in compress(row, measured))
    decimal_comma = uses_decimal_comma(cells, expect_decimal_comma)
    # The first column may hold the ids, whatever it is called.
    as_text = [i == 0 or role is not None for i, role in enumerate(roles)]
    grid = parse_blocks(blocks(header.body, len(roles)), as_text, decimal_comma)
    return _table(header, roles, grid, label)


def _table(header: Header, roles: list[Role | None], grid: Grid, label: str | None) -> Table:
    names, n_rows = header.names, len(grid.values)
    titles = np.array([name or f"column {i + 1}" for i, name in enumerate(names)])
    table = Table(grid.values, numbered(n_rows), titles, notes=header.notes)
    annotations = {i for i, role in enumerate(roles) if role}
    if _looks_like_ids(grid.texts[0]):
        annotations.add(0)
    text_columns = _text_columns(grid, titles, annotations)
    label_column = _label_column(names, label)
    id_column = _id_column(roles, grid, (annotations | text_columns) - {label_column})

    if id_column is not None:
        table.ids = np.array(
            [a or b for a, b in zip(grid.texts[id_column], table.ids, strict=True)]
        )
        table.notes.append(f"Ids come from the column {listing([titles[id_column]])}.")
    if label_column is not None:
        table.labels = np.array(grid.texts[label_column])
        table.notes.append(f"Labels come from the column {names[label_column]!r}.")
    elif Role.GROUP in roles:
        table.notes.append("There are no labels. To use a column as labels, set data.label.")
    used = {id_column, label_column}
    for reason, columns in (
        ("look like ids or labels", {i for i in annotations if any(grid.texts[i])}),
        ("hold text", text_columns),
    ):
        if left_out := sorted(columns - used):
            table.notes.append(f"Columns that {reason} are left out: {listing(titles[left_out])}.")

    samples, features = np.ones(n_rows, bool), np.ones(len(names), bool)
    features[list(annotations | text_columns)] = False
    if not features.any():
        raise ReseedError(
            f"None of its columns ({listing(titles)}) holds measurements. Features must be plain "
            "numbers, with commas, semicolons or tabs between them."
        )
    last = grid.texts[0][-1]
    if TOTAL.fullmatch(last) and grid.texts[0].count(last) == 1:
        samples[-1] = False
        table.notes.append(f"The last row, {last!r}, is left out.")
    table.keep(samples, features)
    return table


def _looks_like_ids(cells: list[str]) -> bool:
    """Whole numbers that count the rows, or that have leading zeros as 007 does."""
    if not all(cell.isdecimal() for cell in cells):
        return False
    counts = any(all(cell == str(i) for i, cell in enumerate(cells, start)) for start in (0, 1))
    padded = any(cell[0] == "0" and len(cell) > 1 for cell in cells)
    return padded or (counts and len(cells) >= MIN_COUNTED_ROWS)


def _text_columns(grid: Grid, titles: np.ndarray, annotations: set[int]) -> set[int]:
    """The other columns that have words. Words among numbers are an error."""
    columns = grid.first_words.keys() - annotations
    for column in sorted(columns):
        row, text = grid.first_words[column]
        n_numbers = np.count_nonzero(~np.isnan(grid.values[:, column]))
        if n_numbers >= grid.word_counts[column] or DRESSED_NUMBER.fullmatch(text):
            raise ReseedError(
                f"Row {row:,} has {text!r} in the numeric column {listing([titles[column]])}. "
                "Write a plain number, with no unit or thousands separator and with the same "
                "decimal mark as elsewhere, or leave the cell empty if the value is missing."
            )
    return columns


def _label_column(names: list[str], label: str | None) -> int | None:
    wanted = label or "label"
    found = [i for i, name in enumerate(names) if name == wanted] or [
        i for i, name in enumerate(names) if folded(name) == folded(wanted)
    ]
    if len(found) > 1:
        raise ReseedError(f"It has {len(found)} columns called {wanted!r}. Rename all but one.")
    if label and not found:
        raise ReseedError(
            f"It has no column {label!r} for data.label.{did_you_mean(label, names)} "
            f"Its columns are {listing(names)}."
        )
    return found[0] if found else None


def _id_column(roles: list[Role | None], grid: Grid, candidates: set[int]) -> int | None:
    """A column that is called an id, or else the first one. Distinct values come first."""
    typed = [i for i in grid.texts if i in candidates and any(grid.texts[i])]
    named = [i for i in typed if roles[i] is Role.ID]
    first = [0] if 0 in typed and roles[0] is not Role.GROUP else []
    distinct = [i for i in named + first if len(set(grid.texts[i])) == len(grid.values)]
    return next(iter(distinct + named), None)
