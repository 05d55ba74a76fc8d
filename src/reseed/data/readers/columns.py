"""Which columns of a grid are the ids, the labels and the features."""

import re
import unicodedata
from typing import TYPE_CHECKING

import numpy as np

from reseed.data.readers.cells import Grid
from reseed.data.table import Table, listing, numbered
from reseed.errors import ReseedError, did_you_mean

if TYPE_CHECKING:
    from reseed.data.readers.header import Header

# These match headers as `_words` spells them.
ID = re.compile(
    r"(.+ )?(ids?|identifier|barcode|uuid)|name"
    r"|(sample|patient|subject|specimen|cell|case)( ?(id|name|no|nr|number))?"
)
ROW_INDEX = re.compile(r"|unnamed( \d+)+|index|idx|row( ?(names?|no|nr|number))?|level 0|no|nr")
GROUP = re.compile(
    r"(.+ )?(labels?|class|classes|cluster|subtype)( \d+)?|(cell ?)?type|y true"
    r"|target|group|category|batch|outcome|diagnosis|species|condition"
)
TOTAL = re.compile(r"(grand )?totals?|sum")
DRESSED_NUMBER = re.compile(r"[-+(<>$€£ ]*\d[\d.,'’\s]*([-)%$€£]|\s[^\d\s]{1,5})?")  # noqa: RUF001
MIN_COUNTED_ROWS = 10  # a shorter run of 1, 2, 3... may well be measured


def is_annotation(name: str, label: str | None) -> bool:
    """Whether a column with this header describes the samples, and so is never a feature."""
    words = _words(name)
    is_label = label is not None and _folded(name) == _folded(label)
    return is_label or any(pattern.fullmatch(words) for pattern in (ID, ROW_INDEX, GROUP))


def to_table(header: "Header", grid: Grid, label: str | None) -> Table:
    names, n_rows = header.names, len(grid.values)
    titles = np.array([name or f"column {i + 1}" for i, name in enumerate(names)])
    table = Table(grid.values, numbered(n_rows), titles, notes=header.notes)
    annotations = {i for i in grid.texts if is_annotation(names[i], label)}
    if _looks_like_ids(grid.texts[0]):
        annotations.add(0)
    text_columns = _text_columns(grid, titles, annotations)
    label_column = _label_column(names, label)
    id_column = _id_column(names, grid, (annotations | text_columns) - {label_column})

    if id_column is not None:
        table.ids = np.array(
            [a or b for a, b in zip(grid.texts[id_column], table.ids, strict=True)]
        )
        table.notes.append(f"Ids come from the column {listing([titles[id_column]])}.")
    if label_column is not None:
        table.labels = np.array(grid.texts[label_column])
        table.notes.append(f"Labels come from the column {names[label_column]!r}.")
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
    if TOTAL.fullmatch(_words(grid.texts[0][-1])):
        samples[-1] = False
        table.notes.append(f"The last row, {grid.texts[0][-1]!r}, is left out.")
    table.keep(samples, features)
    return table


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).strip().casefold()


def _words(name: str) -> str:
    """'SampleID', 'sample_id' and 'Sample.Id' are all 'sample id'."""
    spaced = re.sub(r"(?<=[a-z])(?=I[Dd]$)", " ", name)
    return re.sub(r"[\s_.:#]+", " ", _folded(spaced)).strip()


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
        i for i, name in enumerate(names) if _folded(name) == _folded(wanted)
    ]
    if len(found) > 1:
        raise ReseedError(f"It has {len(found)} columns called {wanted!r}. Rename all but one.")
    if label and not found:
        raise ReseedError(
            f"It has no column {label!r} for data.label.{did_you_mean(label, names)} "
            f"Its columns are {listing(names)}."
        )
    return found[0] if found else None


def _id_column(names: list[str], grid: Grid, candidates: set[int]) -> int | None:
    """A column that is called an id, or else the first one. Distinct values come first."""
    typed = [i for i in grid.texts if i in candidates and any(grid.texts[i])]
    named = [i for i in typed if ID.fullmatch(_words(names[i]))]
    first = [0] if 0 in typed and not GROUP.fullmatch(_words(names[0])) else []
    distinct = [i for i in named + first if len(set(grid.texts[i])) == len(grid.values)]
    return next(iter(distinct + named), None)
