"""Cells to numbers, a block at a time, with a tally of the cells that are something else."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reseed.data.table import require_room
from reseed.errors import ReseedError

NUMBER = r"(?i)^[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf|infinity)$"
FRACTION = re.compile(r"[-+−]?\d*([.,])\d+([eE][-+]?\d+)?")  # noqa: RUF001
THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
MISSING_WORDS = ("", "NA", "N/A", "N.A.", "NaN", "#N/A", "<NA>", "null", "none", "?", ".", "-", "–")
MISSING = pa.array(
    [case(word) for word in MISSING_WORDS for case in (str, str.lower, str.upper, str.title)]
)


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


def uses_decimal_comma(cells: Iterable[str], expected: bool) -> bool:
    """Whether these cells write one and a half as 1,5. `expected` is what the format suggests."""
    unexpected, doubtful = "." if expected else ",", None
    for fraction in filter(None, map(FRACTION.fullmatch, cells)):
        if fraction[1] != unexpected or not THOUSANDS.fullmatch(fraction[0]):
            return fraction[1] == ","
        doubtful = fraction[0]
    if doubtful:
        raise ReseedError(
            f"In numbers such as {doubtful!r}, the {unexpected!r} could mark decimals or "
            "thousands. Save the file with commas between cells, decimal points and no "
            "thousands separators."
        )
    return expected


def stray_word(word: Word, column: str, whole_row: bool = False) -> ReseedError:
    if whole_row:
        return ReseedError(
            f"Row {word.row:,} holds text, such as {word.text!r} in the column {column!r}. "
            "If it is the labels, set data.label to its first cell. If it is units or a second "
            "header, remove it."
        )
    return ReseedError(
        f"Row {word.row:,} has {word.text!r} in the numeric column {column!r}. Write a plain "
        "number, with no unit or thousands separator and with the same decimal mark as elsewhere, "
        "or leave the cell empty if the value is missing."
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
    for rows, cells in blocks:
        wordy = np.tile(np.logical_or(as_text, word_counts), len(rows))
        values, is_word = _numbers(_with_points(cells) if decimal_comma else cells, wordy)
        buffer += values.data
        is_word = is_word.reshape(-1, width)
        require_room((len(buffer) / 8 / width, width), 6)
        for row, name in enumerate(cells[::width].to_pylist() if label else []):
            if label and name.strip().casefold() == label.casefold():
                row_cells = pc.utf8_trim_whitespace(cells.slice(row * width, width))
                label_row[len(texts[0]) + row], is_word[row] = row_cells.to_pylist(), False
        for column in np.flatnonzero(is_word.any(axis=0) & (word_counts == 0)).tolist():
            row = int(is_word[:, column].argmax())
            first_words[column] = Word(rows[row], cells[row * width + column].as_py().strip())
        word_counts += is_word.sum(axis=0)
        for column, typed in texts.items():
            typed += pc.utf8_trim_whitespace(cells[column::width]).to_pylist()
    return Grid(
        np.frombuffer(buffer).reshape(-1, width), texts, word_counts, first_words, label_row
    )


def _with_points(cells: pa.Array) -> pa.Array:
    """Swap commas and points, so that 1,5 is a number and 1.500 is never taken for one."""
    validity, offsets, text = cells.buffers()
    swapped = pa.py_buffer(text.to_pybytes().translate(bytes.maketrans(b",.", b".,")))
    return pa.Array.from_buffers(cells.type, len(cells), [validity, offsets, swapped])


def _numbers(cells: pa.Array, wordy: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The cells' values, and which are words. A clean block needs only `wordy` examined."""
    values, is_word = np.full(len(cells), np.nan), np.zeros(len(cells), bool)
    examine = ~_numpy(pc.is_in(cells, MISSING))
    plain = examine & ~wordy
    with suppress(pa.ArrowInvalid):
        values[plain] = cells.filter(plain).cast(pa.float64()).to_numpy()
        examine &= wordy
    tidy = pc.utf8_trim_whitespace(cells.filter(examine))
    tidy = pc.replace_substring(tidy, "\N{MINUS SIGN}", "-")
    is_number = pc.match_substring_regex(tidy, NUMBER)
    values[examine] = _numpy(pc.if_else(is_number, tidy, "nan").cast(pa.float64()))
    is_word[examine] = ~_numpy(pc.or_(is_number, pc.is_in(tidy, MISSING)))
    return values, is_word


def _numpy(array: pa.Array) -> np.ndarray:
    return array.to_numpy(zero_copy_only=False)
