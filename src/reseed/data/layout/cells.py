"""Cells to numbers, a block at a time, with a tally of the cells that are something else."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reseed.data.table import require_room
from reseed.errors import ReseedError

NUMBER = r"(?i)^[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf|infinity)$"
FRACTION = re.compile(r"[-+−]?\d*([.,])\d+([eE][-+]?\d+)?")  # noqa: RUF001
THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([.,'\s])\d{3}(\1\d{3})*((?!\1)[.,]\d+)?")
NUMERIC = re.compile(r"[-+]?[.,]?\d[\d.,]*(e[-+]?\d+)?", re.IGNORECASE)  # with either mark
NUMBER_WITH_UNIT = re.compile(r"[-+(<>$€£ ]*\d[\d.,'’\s]*([-)%$€£]|\s[^\d\s]{1,5})?")  # noqa: RUF001
DATE = re.compile(  # or a time of day
    r"(\d{4}([-/.])\d\d?\2\d\d?|\d\d?([-/.])\d\d?\3(\d\d|\d{4}))([ T].*)?|\d\d?:\d\d(:.*| ?[AP]M)?"
)
MISSING_WORDS: tuple[str, ...] = (
    "",
    "NA",
    "N/A",
    "N.A.",
    "NaN",
    "#N/A",
    "<NA>",
    "null",
    "none",
    "?",
    ".",
    "-",
    "–",
)
MISSING_WORDS += ("#DIV/0!", "#VALUE!", "#NUM!", "#REF!")  # a spreadsheet's errors
MISSING = pa.array(
    [case(word) for word in MISSING_WORDS for case in (str, str.lower, str.upper, str.title)]
)
NO_VALUE = re.compile("|".join(map(re.escape, MISSING_WORDS)), re.IGNORECASE)


class Block(NamedTuple):
    rows: Sequence[int]  # as the user's editor numbers them
    cells: pa.Array  # strings, row after row


class Word(NamedTuple):
    """A cell that is neither a number nor missing."""

    row: int
    text: str


@dataclass
class Grid:
    values: np.ndarray  # (rows, columns) float64; NaN where a cell is not a number
    texts: dict[int, list[str]]  # the columns that were asked for as typed
    word_counts: np.ndarray  # for each column
    first_words: dict[int, Word]  # for each column that has any
    label_row: dict[int, list[str]] = field(default_factory=dict)  # its index and cells, if found


def is_word(cell: str) -> bool:
    """Whether it is neither a number nor missing. A date is a word."""
    if NUMERIC.fullmatch(cell):
        return len(cell) > 7 and bool(DATE.fullmatch(cell))
    return not NO_VALUE.fullmatch(cell)


def uses_decimal_comma(rows: list[list[str]], expected: bool) -> bool:
    """Whether these cells write one and a half as 1,5. `expected` is what the format suggests."""
    unexpected, doubtful = "." if expected else ",", None
    for fraction in filter(None, map(FRACTION.fullmatch, chain.from_iterable(rows))):
        if not THOUSANDS.fullmatch(fraction[0]):
            return fraction[1] == ","
        if fraction[1] == unexpected:
            doubtful = fraction[0]
    # No program writes both 7.070 and 12 in one column, unless that is seven thousand.
    for column in islice(zip(*rows, strict=False), 100):
        if any(cell.isdecimal() and int(cell) for cell in column):
            padded = (cell for cell in column if THOUSANDS.fullmatch(cell) and cell.endswith("0"))
            doubtful = doubtful or next(padded, None)
    if doubtful:
        raise ReseedError(
            f"In numbers such as {doubtful!r}, the {doubtful[-4]!r} could mark decimals or "
            "thousands. Save the file with commas between cells, decimal points and no "
            "thousands separators."
        )
    return expected


def stray_word(grid: Grid, column: int, title: str) -> ReseedError:
    word = grid.first_words[column]
    if grouped := GROUPED.fullmatch(word.text):
        return ReseedError(
            f"Row {word.row:,} has {word.text!r} in the numeric column {title!r}, with "
            f"{grouped[1]!r} as a thousands separator. Save the numbers without one."
        )
    strays = (own for i, own in grid.first_words.items() if grid.word_counts[i] < len(grid.values))
    beside = sum(other.row == word.row for other in strays)
    if beside > max(2, grid.values.shape[1] / 2):
        return ReseedError(
            f"Row {word.row:,} holds text, such as {word.text!r} in the column {title!r}. If it is "
            "the labels, set data.label to its first cell. Otherwise remove it."
        )
    return ReseedError(
        f"Row {word.row:,} has {word.text!r} in the numeric column {title!r}. Write a plain "
        "number, with no unit and with the same decimal mark as elsewhere, or leave the cell empty "
        "if the value is missing. If the column is not needed, name it in data.drop."
    )


def parse_blocks(
    blocks: Iterable[Block], as_text: Sequence[bool], decimal_comma: bool, label: str | None = None
) -> Grid:
    """A row whose first cell is `label` is kept as typed, and its words are not counted."""
    width = len(as_text)
    texts: dict[int, list[str]] = {int(column): [] for column in np.flatnonzero(as_text)}
    word_counts, first_words = np.zeros(width, int), {}
    label_row = {}
    buffer = bytearray()  # grows in place, where joining the blocks would need twice the memory
    has_gaps = False
    for rows, cells in blocks:
        wordy = np.tile(np.logical_or(as_text, word_counts), len(rows))
        values, places = _numbers(_with_points(cells) if decimal_comma else cells, wordy, has_gaps)
        has_gaps = has_gaps or bool((np.isnan(values) & ~wordy).any())
        buffer += values.data
        require_room((len(buffer) / 8 / width, width), 6)
        for column, typed in texts.items():
            own = cells.take(np.arange(column, len(cells), width))
            typed += _numpy(pc.utf8_trim_whitespace(own)).tolist()
        for row, name in enumerate(texts[0][-len(rows) :] if label else []):
            if label and name.casefold() == label.casefold():
                row_cells = pc.utf8_trim_whitespace(cells.slice(row * width, width))
                label_row[len(texts[0]) - len(rows) + row] = row_cells.to_pylist()
                places = places[places // width != row]
        counts = np.bincount(columns := places % width, minlength=width)
        for column in np.flatnonzero((counts > 0) & (word_counts == 0)).tolist():
            place = int(places[(columns == column).argmax()])
            first_words[column] = Word(rows[place // width], cells[place].as_py().strip())
        word_counts += counts
    return Grid(
        np.frombuffer(buffer).reshape(-1, width), texts, word_counts, first_words, label_row
    )


def _with_points(cells: pa.Array) -> pa.Array:
    """Swap commas and points, so that 1,5 is a number and 1.500 is never taken for one."""
    validity, offsets, text = cells.buffers()
    swapped = pa.py_buffer(text.to_pybytes().translate(bytes.maketrans(b",.", b".,")))
    return pa.Array.from_buffers(cells.type, len(cells), [validity, offsets, swapped])


def _numbers(cells: pa.Array, wordy: np.ndarray, has_gaps: bool) -> tuple[np.ndarray, np.ndarray]:
    """The cells' values, and the places of the words. A clean block needs only `wordy` examined."""
    values = np.full(len(cells), np.nan)
    examine = ~_numpy(pc.is_in(cells, MISSING)) if has_gaps else np.ones(len(cells), bool)
    plain = examine & ~wordy
    try:
        values[plain] = cells.filter(plain).cast(pa.float64()).to_numpy()
        examine &= wordy
    except pa.ArrowInvalid:
        if not has_gaps:
            return _numbers(cells, wordy, has_gaps=True)
    places = np.flatnonzero(examine)
    tidy = pc.utf8_trim_whitespace(cells.take(places))
    tidy = pc.replace_substring(tidy, "\N{MINUS SIGN}", "-")
    is_number = pc.match_substring_regex(tidy, NUMBER)
    values[places] = _numpy(pc.if_else(is_number, tidy, "nan").cast(pa.float64()))
    return values, places[~_numpy(pc.or_(is_number, pc.is_in(tidy, MISSING)))]


def _numpy(array: pa.Array) -> np.ndarray:
    return array.to_numpy(zero_copy_only=False)
