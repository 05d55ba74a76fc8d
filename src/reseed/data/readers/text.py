"""Delimited text: its encoding, its delimiter and its kind."""

import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, islice
from typing import IO

from bs4 import UnicodeDammit

from reseed.data.layout.cells import Block
from reseed.data.layout.tables import PREVIEW_ROWS, read_grid
from reseed.data.options import Options
from reseed.data.readers import geo
from reseed.data.readers.file import DataFile
from reseed.data.readers.records import COMMENT_MARKS, NOT_TEXT, blocks, records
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
LONG_PREAMBLE = 20  # lines, which would crowd the table out of the preview


def read(file: DataFile, options: Options) -> Table:
    with lines(file) as text:
        first_lines = list(islice(text, 1))
        text = chain(first_lines, text)
        if first_lines and first_lines[0].startswith(("!Series_", "!Sample_")):
            return geo.read_lines(text, options)
        skipped, text = _past_a_long_preamble(text)
        first_lines = list(islice(text, PREVIEW_ROWS))
        delimiter = _delimiter(first_lines)
        rest = records(chain(first_lines, text), delimiter, first_line=skipped + 1)
        preview = list(islice(rest, PREVIEW_ROWS))

        def body(skip: int, width: int, least: int) -> Iterator[Block]:
            longest = max(map(len, first_lines))  # a compressed file holds still more
            require_room((file.path.stat().st_size / longest, width), 6)
            return blocks(chain(preview[skip:], rest), delimiter, width, least)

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


def _past_a_long_preamble(text: Iterator[str]) -> tuple[int, Iterator[str]]:
    """How many comments were skipped. The last stays, since it may be the header."""
    read = []
    for line in text:
        read.append(line)
        if not line.startswith(COMMENT_MARKS):
            break
    # Ids may start with such a mark too, and their lines then have as many cells as the last.
    shapes = [[line.count(delimiter) for delimiter in DELIMITERS] for line in read]
    is_table = read and any(shapes[-1]) and 2 * shapes.count(shapes[-1]) > len(read)
    skipped = len(read) - 2 if len(read) > LONG_PREAMBLE and not is_table else 0
    return skipped, chain(read[skipped:], text)


def _encoding(stream: IO[bytes]) -> str:
    start = stream.read(PREVIEW_BYTES)
    stream.seek(0)
    if len(start) == PREVIEW_BYTES:
        start = start.rstrip(bytes(range(128, 256)))  # it may end inside a character
    found = UnicodeDammit(start or b" ", user_encodings=["utf-8", "windows-1252"]).original_encoding
    if found not in CODECS or (b"\0" in start and "16" not in found):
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
    if 10 * sum("\t" in line for line in unquoted) >= 9 * len(list(filter(None, unquoted))) > 0:
        return "\t"  # which names seldom hold, as they do the others
    # Spaces, as R's write.table puts by default, only if nothing else will do.
    return " " if 2 * agreement(best) < agreement(" ") else best
