"""A grid of cells to a table: which columns are the ids, the labels and the features."""

import re
from collections.abc import Callable, Iterable
from itertools import compress, takewhile

import numpy as np

from reseed.data.readers.cells import (
    Block,
    Grid,
    Word,
    parse_blocks,
    stray_word,
    uses_decimal_comma,
)
from reseed.data.readers.file import Options
from reseed.data.readers.header import find_header
from reseed.data.readers.orientation import features_in_rows
from reseed.data.readers.roles import ABOUT_GENES, NOT_GENES, Role, choose, folded, role
from reseed.data.table import Table, listing, numbered
from reseed.errors import ReseedError

TOTAL = re.compile(r"((grand )?totals?|sum|mean|average):?", re.IGNORECASE)
DRESSED_NUMBER = re.compile(r"[-+(<>$€£ ]*\d[\d.,'’\s]*([-)%$€£]|\s[^\d\s]{1,5})?")  # noqa: RUF001
R_ROW_NAMES = re.compile(r"X(\.\d+)?|\.\.\.\d+")  # what R calls them once it has read them back
PREVIEW_ROWS = 100
MIN_COUNTED_ROWS = 10  # a shorter run of 1, 2, 3... may well be measured


def read_grid(
    preview: list[list[str]],
    blocks: Callable[[int, int], Iterable[Block]],
    options: Options,
    expect_decimal_comma: bool = False,
) -> Table:
    """`preview` is the first rows. `blocks(skip, width)` gives every row after the first `skip`."""
    label = options.label or "label"
    header = find_header(preview, options.label)
    roles = [role(name, options.label) for name in header.names]
    measured = [role is None for role in roles]
    cells = (cell for row in preview[header.body :] for cell in compress(row, measured))
    decimal_comma = uses_decimal_comma(cells, expect_decimal_comma)
    # The first column may hold the ids, whatever it is called.
    as_text = [i == 0 or role is not None for i, role in enumerate(roles)]
    in_a_column = options.transpose is False or folded(label) in map(folded, header.names)
    body = blocks(header.body, len(roles))
    grid = parse_blocks(body, as_text, decimal_comma, None if in_a_column else label)
    table = as_table(header.names, roles, grid, options)
    table.notes[:0] = header.notes
    return table


def as_table(names: list[str], roles: list[Role | None], grid: Grid, options: Options) -> Table:
    titles = np.array([name or f"column {i + 1}" for i, name in enumerate(names)])
    table = Table(grid.values, numbered(len(grid.values)), titles)
    annotations = {i for i, role in enumerate(roles) if role}
    if _looks_like_ids(grid.texts[0]):
        annotations.add(0)
    annotations |= {
        i
        for i, name in enumerate(names)
        if R_ROW_NAMES.fullmatch(name) and _rises(grid.values[:, i])
    }
    label_column = None
    if folded(options.label or "label") in map(folded, names) and not options.transpose:
        label_column = choose(names, options.label or "label", "column", "data.label")
    id_column = _id_column(roles, grid, {*annotations, *grid.first_words} - {label_column})
    if id_column is not None:
        typed = zip(grid.texts[id_column], table.ids, strict=True)
        table.ids = np.array([name or number for name, number in typed])

    turned, why = bool(grid.label_row), None
    if label_column is None and not turned:
        leading = takewhile({*annotations, *grid.first_words}.__contains__, range(len(names)))
        genes = next((names[i] for i in leading if roles[i] is Role.GENE), None)
        measured = [name for i, name in enumerate(names) if i not in annotations | {id_column}]
        turned, why = features_in_rows(table.ids.tolist(), measured or names, genes, options)
        if options.label is not None:
            choose(
                table.ids.tolist() if turned else names,
                options.label,
                "row" if turned else "column",
                "data.label",
            )
            raise ReseedError(
                f"Its labels must be a column. Move {options.label!r} to data.label_file."
            )
    if turned:
        annotations |= {i for i, name in enumerate(names) if ABOUT_GENES.fullmatch(folded(name))}
    text_columns = _text_columns(grid, titles, annotations)

    table.notes += [why] if why else []
    if id_column is not None:
        kind = "Feature names" if turned else "Ids"
        table.notes.append(f"{kind} come from the column {listing([titles[id_column]])}.")
    if label_column is not None:
        table.labels = np.array(grid.texts[label_column])
        table.label_note = f"Labels come from the column {names[label_column]!r}."
    for reason, columns in (
        ("look like ids or labels", {i for i in annotations if any(grid.texts.get(i, "."))}),
        ("hold text", text_columns),
    ):
        if left_out := sorted(columns - {id_column, label_column}):
            table.notes.append(f"Columns that {reason} are left out: {listing(titles[left_out])}.")

    columns_kept = np.ones(len(names), bool)
    columns_kept[list(annotations | text_columns)] = False
    if not columns_kept.any():
        raise ReseedError(
            f"None of its columns ({listing(titles)}) holds measurements. Features must be plain "
            "numbers, with commas, semicolons or tabs between them."
        )
    table.keep(_rows_kept(table, grid, turned), columns_kept)
    if turned:
        table.turn()
        for name, *cells in grid.label_row.values():
            table.labels = np.array([name, *cells])[columns_kept]
            table.label_note = f"Labels come from the row {name!r}, so columns are samples."
    return table


def _rows_kept(table: Table, grid: Grid, turned: bool) -> np.ndarray:
    first_cells = grid.texts[0]
    kept = np.ones(len(first_cells), bool)
    if TOTAL.fullmatch(last := first_cells[-1]) and first_cells.count(last) == 1:
        kept[-1] = False
        table.notes.append(f"The last row, {last!r}, is left out.")
    if turned:
        kept[list(grid.label_row)] = False
        groups = kept & [
            role(name, None) is Role.GROUP or bool(NOT_GENES.fullmatch(name))
            for name in table.ids.tolist()
        ]
        if groups.any():
            table.notes.append(
                f"Rows that are not genes are left out: {listing(table.ids[groups])}."
            )
        kept &= ~groups
    return kept


def _looks_like_ids(cells: list[str]) -> bool:
    """Whole numbers that count the rows, or that have leading zeros as 007 does."""
    if not all(cell.isdecimal() for cell in cells):
        return False
    counts = any(all(cell == str(i) for i, cell in enumerate(cells, start)) for start in (0, 1))
    padded = any(cell[0] == "0" and len(cell) > 1 for cell in cells)
    return padded or (counts and len(cells) >= MIN_COUNTED_ROWS)


def _rises(values: np.ndarray) -> bool:
    whole_and_rising = (values[1:] % 1 == 0) & (np.diff(values) > 0)
    return len(values) >= MIN_COUNTED_ROWS and bool(whole_and_rising.all())


def _text_columns(grid: Grid, titles: np.ndarray, annotations: set[int]) -> set[int]:
    """The other columns that have words. Words among numbers are an error."""
    columns = grid.first_words.keys() - annotations
    for column in sorted(columns):
        word = grid.first_words[column]
        n_numbers = np.count_nonzero(~np.isnan(grid.values[:, column]))
        if n_numbers >= grid.word_counts[column] or DRESSED_NUMBER.fullmatch(word.text):
            raise stray_word(word, str(titles[column]), _is_wordy_row(grid, word))
    return columns


def _is_wordy_row(grid: Grid, word: Word) -> bool:
    """Whether most columns have their first word in this row, as under a second header."""
    beside = sum(other.row == word.row for other in grid.first_words.values())
    return beside > max(2, grid.values.shape[1] / 2)


def _id_column(roles: list[Role | None], grid: Grid, candidates: set[int]) -> int | None:
    """A column that is called an id, or else the first one. Distinct values come first."""
    typed = [i for i in grid.texts if i in candidates and any(grid.texts[i])]
    named = [i for i in typed if roles[i] in (Role.ID, Role.GENE)]
    if named and roles[named[0]] is Role.GENE:
        return named[0]  # symbols repeat, and still read better than the numbers beside them
    leftmost = min((i for i in grid.texts if any(grid.texts[i])), default=0)
    first = [leftmost] if leftmost in typed and roles[leftmost] is not Role.GROUP else []
    distinct = [i for i in named + first if len(set(grid.texts[i])) == len(grid.values)]
    return next(iter(distinct + named), None)
