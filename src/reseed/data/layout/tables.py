"""From a grid of cells to a table with a sample in each row."""

import re
from collections.abc import Callable, Iterable
from itertools import compress

import numpy as np

from reseed.data.labels import label_by_annotation
from reseed.data.layout import long_form
from reseed.data.layout.cells import DATE, NUMERIC, Block, is_word, parse_blocks, uses_decimal_comma
from reseed.data.layout.clocks import clocks
from reseed.data.layout.columns import Columns, titles_of
from reseed.data.layout.header import find_header
from reseed.data.layout.orientation import features_in_rows
from reseed.data.layout.roles import TALLY, describes_samples
from reseed.data.layout.sample_columns import sample_columns
from reseed.data.names import ANY, choose, folded
from reseed.data.options import Options
from reseed.data.table import Table, listing
from reseed.errors import ReseedError, Unclear

TOTAL = re.compile(r"((grand )?totals?|sum|mean|average):?", re.IGNORECASE)
PREVIEW_ROWS = 100
PREVIEW_CELLS = 20_000  # that are searched for words
MOST_TEXT_COLUMNS = 200  # that are kept as typed
MOST_TEXT_FOR_A_FEATURE = 20  # columns


def read_grid(
    preview: list[list[str]],
    blocks: Callable[[int, int, int], Iterable[Block]],
    options: Options,
    expect_decimal_comma: bool = False,
) -> Table:
    """`preview` is the first rows. `blocks(skip, width, least)` gives every row after the first
    `skip`. It pads those that have the `least` cells, after which no column holds numbers.
    """
    header = find_header(preview, options)
    names, first_rows = header.names, preview[header.body :]
    as_text = _kept_as_typed(names, first_rows, options)
    measured = options.selection.chosen(titles_of(names)) & [
        options.role(name) is None for name in names
    ]
    decimal_comma = uses_decimal_comma(
        [[*compress(row, measured)] for row in first_rows], expect_decimal_comma
    )
    label = options.label_name
    in_a_column = options.transpose is False or label in map(folded, names)
    body = blocks(header.body, len(names), _extent_of_numbers(first_rows, len(names)))
    grid = parse_blocks(body, as_text, decimal_comma, None if in_a_column else label)
    table = as_table(Columns(names, grid, options), header.rows_of_text)
    table.notes[:0] = header.notes
    return table


def as_table(columns: Columns, rows_of_text: Iterable[list[str]] = ()) -> Table:
    """`rows_of_text` lie under the header, and describe the columns."""
    options = columns.options
    if table := long_form.pivoted(columns):
        label_by_annotation(table, options.label, "column")
        return table
    long_form.refuse_unless_wide(columns)
    rows_of_text = [*rows_of_text, *columns.grid.label_row.values()]
    label = options.label_name
    has_label_row = any(folded(row[0]) == label for row in rows_of_text)
    if columns.label is not None or options.transpose is False:
        turned, why = False, None
    else:
        turned, why = (True, None) if has_label_row else features_in_rows(columns)
    if options.label is not None and columns.label is None and not (turned and has_label_row):
        _refuse_label(columns, options.label, turned, [row[0] for row in rows_of_text])
    table = _by_columns(columns, rows_of_text) if turned else _by_rows(columns)
    table.notes[:0] = [why] if why else []
    return table


def _by_rows(columns: Columns) -> Table:
    naming, grid = columns.of_sample_ids, columns.grid
    times = clocks(columns)
    used = columns.numeric & ~times
    if known := columns.options.features.intersection(columns.titles):
        used &= [title in known for title in columns.titles] | (grid.word_counts == 0)
    columns.require_numbers(used)
    _require_few_words(columns, used)
    table = Table(grid.values, _sample_ids(columns), np.array(columns.titles))
    table.notes += _left_out(columns, naming, "Ids", {"tell the time": times})
    if columns.label is not None:
        table.labels = np.array(grid.texts[columns.label])
        table.label_name = columns.names[columns.label]
        table.label_note = f"Labels come from the column {table.label_name!r}."
    described = (i for i in sorted(grid.texts) if not used[i] and i != columns.label)
    table.annotations = {columns.titles[i]: np.array(grid.texts[i]) for i in described}
    table.keep(_all_but_a_total(table, columns), used)
    return table


def _by_columns(columns: Columns, rows_of_text: list[list[str]]) -> Table:
    naming, grid = columns.of_feature_names, columns.grid
    used = sample_columns(columns)
    columns.require_numbers(used)
    table = Table(grid.values, np.array(columns.row_names(naming)), np.array(columns.titles))
    about_features = {"describe the features": columns.numeric & ~used}
    table.notes += _left_out(columns, naming, "Feature names", about_features)
    genes = _all_but_a_total(table, columns)
    genes[list(grid.label_row)] = False
    others = genes & _are_not_genes(table.ids.tolist(), columns.options.features)
    if others.any():
        table.notes.append(f"Rows that are not genes are left out: {listing(table.ids[others])}.")
    annotations = {str(table.ids[i]): grid.values[i, used] for i in np.flatnonzero(others)}
    table.keep(genes & ~others, used)
    table.turn()
    described = {row[0]: np.array(row)[used] for row in rows_of_text if row[0]}
    table.annotations = {name: cells for name, cells in described.items() if len(set(cells)) > 1}
    label = columns.options.label_name
    for name, cells in described.items():
        if folded(name) == label:
            table.labels, table.label_name = table.annotations.pop(name, cells), name
            table.label_note = f"Labels come from the row {name!r}, so columns are samples."
    table.annotations |= annotations
    return table


def _require_few_words(columns: Columns, used: np.ndarray) -> None:
    """Genotypes and answers to a survey are often letters, and are then the data itself."""
    is_mostly_text = columns.is_text.sum() > MOST_TEXT_FOR_A_FEATURE * used.sum()
    if is_mostly_text and not (columns.are_chosen or columns.options.features):
        raise Unclear(
            f"Nearly all its columns hold text ({columns.listing(columns.is_text, 3)}). If those "
            "are the measurements, code them as numbers.",
            {f"only {columns.listing(used, 3)} should be clustered": {"columns": [ANY]}},
        )


def _kept_as_typed(names: list[str], rows: list[list[str]], options: Options) -> list[bool]:
    """Those that may name or describe the rows. The first may, whatever it is called."""
    kept = [i == 0 or options.role(name) is not None for i, name in enumerate(names)]
    sample = rows[-max(1, PREVIEW_CELLS // len(names)) :]
    by_column = zip(*(row + [""] * (len(names) - len(row)) for row in sample), strict=False)
    wordy = [i for i, cells in enumerate(by_column) if 4 * sum(map(is_word, cells)) > len(cells)]
    for i in [*wordy[:MOST_TEXT_COLUMNS], *options.selection.named(titles_of(names))[:2]]:
        kept[min(i, len(names) - 1)] = True
    return kept


def _extent_of_numbers(rows: list[list[str]], width: int) -> int:
    """Some programs end a line at its last filled cell. A line that lacks a number is damaged."""
    is_habit = 1 < sum(len(row) < width for row in rows) < len(rows)
    for extent in range(width, 0, -1) if is_habit else ():
        if any(NUMERIC.fullmatch(row[extent - 1]) for row in rows if len(row) >= extent):
            return extent
    return width


def _sample_ids(columns: Columns) -> np.ndarray:
    """A date goes with the time of day beside it."""
    dated = [i for i in columns.naming[:2] if DATE.fullmatch(columns.grid.texts[i][0])]
    if dated == [0, 1] and columns.of_sample_ids in (0, None):
        return np.array([*map("{} {}".format, columns.row_names(0), columns.row_names(1))])
    return np.array(columns.row_names(columns.of_sample_ids))


def _left_out(
    columns: Columns, naming: int | None, kind: str, others: dict[str, np.ndarray]
) -> list[str]:
    notes = [] if naming is None else [f"{kind} come from the column {columns.titles[naming]!r}."]
    unsaid = np.array([any(columns.grid.texts.get(i, ".")) for i in range(len(columns.titles))])
    unsaid[[i for i in (naming, columns.label) if i is not None]] = False
    for reason, mask in {
        "were not chosen": ~columns.chosen,
        "look like ids or labels": columns.is_annotation,
        "hold text": columns.is_text,
        **others,
    }.items():
        if (mask := mask & unsaid).any():
            notes.append(f"Columns that {reason} are left out: {columns.listing(mask)}.")
            unsaid &= ~mask
    return notes


def _all_but_a_total(table: Table, columns: Columns) -> np.ndarray:
    first_cells = columns.grid.texts[0]
    kept = np.ones(len(first_cells), bool)
    if TOTAL.fullmatch(last := first_cells[-1]) and first_cells.count(last) == 1:
        kept[-1] = False
        table.notes.append(f"The last row, {last!r}, is left out.")
    return kept


def _are_not_genes(names: list[str], known: frozenset[str]) -> np.ndarray:
    """Such rows stand at the top or at the bottom."""
    found = np.zeros(len(names), bool)
    for i in {*range(len(names))[:PREVIEW_ROWS], *range(len(names))[-PREVIEW_ROWS:]}:
        is_other = describes_samples(names[i]) or TALLY.fullmatch(names[i])
        found[i] = bool(is_other) and names[i] not in known
    return found


def _refuse_label(columns: Columns, label: str, turned: bool, rows: list[str]) -> None:
    rows = [*rows, *columns.row_names(columns.of_feature_names)]
    choose(rows if turned else columns.names, label, "row" if turned else "column", "data.label")
    raise ReseedError(f"Its labels must be a column. Move {label!r} to data.label_file.")
