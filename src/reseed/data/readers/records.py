"""Lines of delimited text, cut into blocks of cells.

Data frame libraries pay for every column, and expression tables have thousands. Here a block of
lines becomes one long Arrow array, so the cost depends on the number of cells alone.
"""

import csv
import re
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import chain, islice
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from reseed.data.layout.cells import Block
from reseed.data.readers.formats import READERS
from reseed.errors import ReseedError

BLOCK_CELLS = 2**18
QUOTED_DELIMITER = "\0"  # stands in for a delimiter inside quotes until the line is split
ALIGNMENT = re.compile(r'("[^"]*")|  +')  # runs of spaces, except inside quotes
NOT_TEXT = (
    "It is not text in UTF-8, UTF-16 or Windows-1252. Save it again as 'CSV UTF-8' or, if it is in "
    f"another format, give it one of the endings {', '.join(READERS)}."
)
COMMENT_MARKS = ("#", "!", "^")  # the last two are GEO's
DELIMITER_NAMES = {"\t": "tabs", ",": "commas", ";": "semicolons", " ": "spaces", "|": "bars"}


class Record(NamedTuple):
    """A row of the file, with its quotes resolved."""

    line: int
    text: str

    def cells(self, delimiter: str) -> list[str]:
        return [c.replace(QUOTED_DELIMITER, delimiter).strip() for c in self.text.split(delimiter)]


def records(lines: Iterable[str], delimiter: str, first_line: int = 1) -> Iterator[Record]:
    """The rows that are not empty."""
    numbered = enumerate(lines, start=first_line)
    filled = re.compile(rf"[^\s{delimiter}]")
    for number, line in numbered:
        if "\0" in line:
            raise ReseedError(NOT_TEXT)
        if delimiter == " ":
            line = ALIGNMENT.sub(lambda found: found[1] or " ", line.strip())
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


def blocks(
    records: Iterator[Record], delimiter: str, width: int, least: int | None = None
) -> Iterator[Block]:
    """A line with fewer cells than `width` is padded, if it has the `least`."""
    return _ahead(_cut(records, delimiter, width, least or width))


def _cut(records: Iterator[Record], delimiter: str, width: int, least: int) -> Iterator[Block]:
    while batch := list(islice(records, max(1, BLOCK_CELLS // width))):
        lines, texts = zip(*batch, strict=True)
        rows = pc.split_pattern(pa.array(texts, pa.string()), delimiter)
        if (pc.list_value_length(rows).to_numpy() != width).any():
            mended = list(_mended(batch, delimiter, width, least))
            yield from _cut(iter(mended), delimiter, width, width)
            continue
        cells = rows.flatten()
        if any(QUOTED_DELIMITER in text for text in texts):
            cells = pc.replace_substring(cells, QUOTED_DELIMITER, delimiter)
        yield Block(lines, cells)


def _mended(batch: list[Record], delimiter: str, width: int, least: int) -> Iterator[Record]:
    for line, text in batch:
        count, filled = (own.count(delimiter) + 1 for own in (text, text.rstrip(delimiter)))
        if least <= count and filled <= width:
            yield Record(line, text.rstrip(delimiter) + delimiter * (width - filled))
        elif not text.startswith(COMMENT_MARKS if count == 1 else "# "):
            raise ReseedError(
                f"Line {line:,} has {count:,} cells, but the table has {width:,} columns, with "
                f"{DELIMITER_NAMES[delimiter]} between them. Give each line that many, also where "
                "cells are empty, and quote any cell that contains one. If the file was cut "
                "short, copy it again."
            )


def _ahead(blocks: Iterator[Block]) -> Iterator[Block]:
    """Cut the next block on a second core while the caller parses this one."""
    with ThreadPoolExecutor(1) as thread:
        coming = thread.submit(next, blocks, None)
        while block := coming.result():
            coming = thread.submit(next, blocks, None)
            yield block
