"""Delimited text, cut into blocks of cells.

Data frame libraries pay for every column, and expression tables have thousands. Here a block of
lines becomes one long Arrow array, so the cost depends on the number of cells alone.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, islice
from typing import BinaryIO, NamedTuple

import charset_normalizer
import pyarrow as pa
import pyarrow.compute as pc

from reseed.data.readers.cells import Block
from reseed.data.readers.columns import read_grid
from reseed.data.table import Table
from reseed.errors import ReseedError

ENCODINGS = {"utf_8": "utf_8_sig", "utf_16": "utf_16", "cp1252": "cp1252"}  # most likely first
DELIMITERS = "\t;,|"  # a tie goes to the first, since commas may be decimal
PREVIEW_BYTES = 2**22
PREVIEW_LINES = 100
BLOCK_CELLS = 2**18
QUOTED_DELIMITER = "\0"  # stands in for a delimiter inside quotes until the line is split
NOT_TEXT = "It is not text in UTF-8, UTF-16 or Windows-1252. Save it again as 'CSV UTF-8'."


class Record(NamedTuple):
    """A row of the file, with its quotes resolved."""

    line: int
    text: str


def read(stream: BinaryIO, label: str | None) -> Table:
    try:
        with io.TextIOWrapper(stream, _encoding(stream)) as lines:
            return _table(lines, label)
    except UnicodeError as error:
        raise ReseedError(
            f"It does not keep to one text encoding ({error}). Save it again as 'CSV UTF-8'."
        ) from None


def _encoding(stream: BinaryIO) -> str:
    start = stream.read(PREVIEW_BYTES)
    stream.seek(0)
    if len(start) == PREVIEW_BYTES:
        start = start.rstrip(bytes(range(128, 256)))  # it may end inside a character
    matches = charset_normalizer.from_bytes(start, cp_isolation=list(ENCODINGS), threshold=100)
    for name, codec in ENCODINGS.items():
        if any(name in match.could_be_from_charset for match in matches):
            return codec
    raise ReseedError(NOT_TEXT)


def _table(lines: Iterator[str], label: str | None) -> Table:
    first_lines = list(islice(lines, PREVIEW_LINES))
    delimiter = _delimiter(first_lines)
    records = _records(chain(first_lines, lines), delimiter)
    preview = list(islice(records, PREVIEW_LINES))
    rows = [
        [cell.replace(QUOTED_DELIMITER, delimiter).strip() for cell in text.split(delimiter)]
        for _, text in preview
    ]

    def blocks(skip: int, width: int) -> Iterator[Block]:
        return _ahead(_blocks(chain(preview[skip:], records), delimiter, width))

    return read_grid(rows, blocks, label, expect_decimal_comma=delimiter == ";")


def _delimiter(lines: list[str]) -> str:
    """The character that cuts the most lines into the same number of cells."""
    unquoted = re.sub(r'"[^"]*"', "", "".join(lines)).split("\n")

    def agreement(delimiter: str) -> int:
        counts = Counter(line.count(delimiter) for line in unquoted if delimiter in line)
        return max(counts.values(), default=0)

    return max(DELIMITERS, key=agreement)


def _records(lines: Iterable[str], delimiter: str) -> Iterator[Record]:
    """The rows that are not empty."""
    numbered = enumerate(lines, start=1)
    filled = re.compile(rf"[^\s{delimiter}]")
    for number, line in numbered:
        if "\0" in line:
            raise ReseedError(NOT_TEXT)
        if '"' in line:
            try:
                line = _unquote(line, (more for _, more in numbered), delimiter)
            except csv.Error:
                raise ReseedError(
                    f"A quote on line {number:,} is not closed at the end of its cell. "
                    "Close it, or copy the file again if it was cut short."
                ) from None
        if filled.search(line):
            yield Record(number, line.removesuffix("\n"))


def _unquote(line: str, following: Iterator[str], delimiter: str) -> str:
    """Only the part up to the last quote goes through `csv`, which is slow on long rows."""
    runs_on = line.count('"') % 2 == 1
    end = line.find(delimiter, line.rindex('"'))
    quoted, rest = (line, "") if runs_on or end < 0 else (line[:end], line[end:])
    reader = csv.reader(
        chain([quoted], following), delimiter=delimiter, skipinitialspace=True, strict=runs_on
    )
    return delimiter.join(cell.replace(delimiter, QUOTED_DELIMITER) for cell in next(reader)) + rest


def _blocks(records: Iterator[Record], delimiter: str, width: int) -> Iterator[Block]:
    while batch := list(islice(records, max(1, BLOCK_CELLS // width))):
        lines, texts = zip(*batch, strict=True)
        rows = pc.split_pattern(pa.array(texts, pa.string()), delimiter)
        widths = pc.list_value_length(rows).to_numpy()
        if (widths != width).any():
            row = (widths != width).argmax()
            raise ReseedError(
                f"Line {lines[row]:,} has {widths[row]:,} cells, but the table has {width:,} "
                f"columns. Quote any cell that contains {delimiter!r}, remove the line if it is "
                "not a sample, or copy the file again if it was cut short."
            )
        cells = rows.flatten()
        if any(QUOTED_DELIMITER in text for text in texts):
            cells = pc.replace_substring(cells, QUOTED_DELIMITER, delimiter)
        yield Block(lines, cells)


def _ahead(blocks: Iterator[Block]) -> Iterator[Block]:
    """Cut the next block on a second core while the caller parses this one."""
    with ThreadPoolExecutor(1) as thread:
        coming = thread.submit(next, blocks, None)
        while block := coming.result():
            coming = thread.submit(next, blocks, None)
            yield block
