"""Delimited text: its encoding, its delimiter and its kind."""

import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, islice
from typing import IO

from bs4 import UnicodeDammit

from reseed.data.readers import geo
from reseed.data.readers.cells import Block
from reseed.data.readers.columns import PREVIEW_ROWS, read_grid
from reseed.data.readers.file import DataFile, Options
from reseed.data.readers.records import NOT_TEXT, blocks, records
from reseed.data.table import Table, require_room
from reseed.errors import ReseedError

CODECS = {  # those that drop a byte-order mark
    "utf-8": "utf_8_sig",
    "utf-16le": "utf_16",
    "utf-16be": "utf_16",
    "windows-1252": "cp1252",
}
DELIMITERS = "\t;,|"  # a tie goes to the first, since commas may be decimal
PREVIEW_BYTES = 2**22


def read(file: DataFile, options: Options) -> Table:
    with lines(file) as text:
        first_lines = list(islice(text, PREVIEW_ROWS))
        text = chain(first_lines, text)
        if first_lines and first_lines[0].startswith(("!Series_", "!Sample_")):
            return geo.read_records(records(text, "\t"), options)
        delimiter = _delimiter(first_lines)
        rest = records(text, delimiter)
        preview = list(islice(rest, PREVIEW_ROWS))

        def body(skip: int, width: int) -> Iterator[Block]:
            longest = max(map(len, first_lines))  # a compressed file holds still more
            require_room((file.path.stat().st_size / longest, width), 6)
            return blocks(chain(preview[skip:], rest), delimiter, width)

        cells = [record.cells(delimiter) for record in preview]
        return read_grid(cells, body, options, expect_decimal_comma=delimiter == ";")


def rows(file: DataFile) -> list[list[str]]:
    with lines(file) as text:
        everything = list(text)
    delimiter = _delimiter(everything[:PREVIEW_ROWS])
    return [record.cells(delimiter) for record in records(everything, delimiter)]


@contextmanager
def lines(file: DataFile) -> Iterator[Iterator[str]]:
    try:
        with file.open() as stream, io.TextIOWrapper(stream, _encoding(stream)) as text:
            yield text
    except UnicodeError as error:
        raise ReseedError(
            f"It does not keep to one text encoding ({error}). Save it again as 'CSV UTF-8'."
        ) from None


def _encoding(stream: IO[bytes]) -> str:
    start = stream.read(PREVIEW_BYTES)
    stream.seek(0)
    if len(start) == PREVIEW_BYTES:
        start = start.rstrip(bytes(range(128, 256)))  # it may end inside a character
    found = UnicodeDammit(start or b" ", user_encodings=["utf-8", "windows-1252"]).original_encoding
    if found not in CODECS:
        raise ReseedError(NOT_TEXT)
    return CODECS[found]


def _delimiter(lines: list[str]) -> str:
    """The character that cuts the most lines into the same number of cells."""
    unquoted = re.sub(r'"[^"]*"', "_", "".join(lines)).split("\n")
    unquoted = [re.sub(" +", " ", line.strip(" ")) for line in unquoted]

    def agreement(delimiter: str) -> int:
        counts = Counter(line.count(delimiter) for line in unquoted if delimiter in line)
        return max(counts.values(), default=0)

    best = max(DELIMITERS, key=agreement)
    # Spaces, as R's write.table puts by default, only if nothing else will do.
    return " " if 2 * agreement(best) < agreement(" ") else best
