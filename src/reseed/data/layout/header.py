"""Finding the header among the first rows of a grid of cells."""

import re
from collections import Counter
from itertools import takewhile
from statistics import multimode
from typing import NamedTuple

import numpy as np

from reseed.data.layout.cells import NUMBER_WITH_UNIT, NUMERIC, is_word
from reseed.data.layout.known_names import are_a_scale
from reseed.data.layout.roles import describes_samples
from reseed.data.names import folded
from reseed.data.options import Options
from reseed.data.table import listing
from reseed.errors import ReseedError, Unclear
from reseed.records import numbered

ENOUGH_COLUMNS = 200  # of more, an even spread tells what kind of row it is
LONG_SCALE = 10  # so many numbers in a row do not rise by chance

Rows = list[list[str]]


class Header(NamedTuple):
    names: list[str]
    body: int  # the index of the first row of data
    rows_of_text: Rows  # between the two, such as units or groups
    notes: list[str]


def find_header(rows: Rows, options: Options) -> Header:
    """The first row that spans the table. No row is empty, and cells have no outer spaces."""
    if not rows:
        raise ReseedError("It is empty. Give a table with a header and one sample in each row.")
    last_half = rows[len(rows) // 2 :]
    width = max(multimode(map(len, last_half)))
    top = _top_row(rows, min(multimode(map(_extent, last_half))), options)
    if not rows[top + 1 :]:
        raise ReseedError("It has a header but no data. Add one row for each sample.")
    if not _is_header(rows, top, options):
        notes = ["There is no header, so the first row holds values."]
        return Header(numbered(width, "column ").tolist(), top, [], notes + _titles(rows[:top]))

    names = _fitted(rows[top], rows[top + 1 :], width)
    below = [row + [""] * (len(names) - len(row)) for row in rows[top + 1 :]]
    of_text = _rows_of_text(names, below)
    body, above = top + 1 + len(of_text), rows[:top]
    label = options.label_name
    unused = [row for row in of_text if folded(row[0]) != label]
    if _needs_second_row(names, below[-1]):
        if unused:
            names = _joined(names, unused.pop(0))
        elif above and sum(map(bool, above[-1][1:])) > 1 and len(set(names)) < len(names):
            names = _joined(above.pop() + [""] * len(names), names)
    notes = [f"Rows of text under the header are no data: {_starts(unused)}."] * bool(unused)
    return Header(names, body, of_text, _titles(above) + notes)


def _top_row(rows: Rows, extent: int, options: Options) -> int:
    top = next((i for i, row in enumerate(rows) if _spans(row, rows[i + 1 :], extent)), 0)
    lacks_one_name = top > 0 and _extent(rows[top - 1]) == extent - 1 >= 2
    if lacks_one_name and _is_data(rows[top], rows[top + 1 :], options):
        return top - 1
    if inner := _header_under_a_form(rows, top):
        return inner
    # Some programs put rows about the samples above the header, with nothing in the first column.
    headed = next((i for i in range(top, len(rows) // 2) if rows[i][0]), top)
    is_taller = all(not any(row[:2]) for row in rows[top:headed])
    return headed if is_taller and sum(map(is_word, rows[headed][:2])) == 2 else top


def _header_under_a_form(rows: Rows, top: int) -> int | None:
    """A logger may start with a small table about itself: a row of names, and a row of values."""
    if len(rows) < top + 5 or len(rows[top]) > ENOUGH_COLUMNS:
        return None
    values, names, data = ([cell for cell in row if cell] for row in rows[top + 1 : top + 4])
    is_header = all(map(is_word, names)) and len(set(names)) == len(names) == len(data) > 3
    is_form = any(map(NUMERIC.fullmatch, values)) and sum(map(is_word, values)) > 1
    return top + 2 if is_form and is_header and sum(map(is_word, data)) < len(data) / 2 else None


def _is_header(rows: Rows, top: int, options: Options) -> bool:
    if options.header is not None:
        return options.header
    row, below = rows[top], rows[top + 1 :]
    if not _is_data(row, below, options) or _is_long_scale(row, below[0]):
        return True
    has_title = any(not above[0].startswith("#") for above in rows[:top])
    if has_title or _may_be_names(row, below):
        raise Unclear(
            f"The row that starts {listing(row[:4])} could be the header or a sample.",
            {"it names the columns": {"header": True}, "it holds values": {"header": False}},
        )
    return False


def _fitted(names: list[str], body: Rows, width: int) -> list[str]:
    """A name for each column, without the mark that makes a header a comment."""
    if not re.search(r"\w|^$", names[0]) and len(names) == width + 1:
        names = names[1:]
    names = [names[0].removeprefix("# "), *names[1:]]
    if len(names) == width - 1 and any(row[-1] for row in body):
        names = _with_row_names(names, body)
    return names[: max(width, _extent(names))] + [""] * (width - len(names))


def _with_row_names(names: list[str], body: Rows) -> list[str]:
    """R's write.table gives its row names no header cell."""
    firsts = [row[0] for row in body]
    if len(set(firsts)) < len(body) and not all(map(is_word, firsts)):
        raise ReseedError(
            f"Its header has {len(names):,} cells, but its rows have {len(names) + 1:,}. "
            "Name every column, and quote any cell that contains the delimiter."
        )
    return ["", *names]


def _rows_of_text(names: list[str], below: Rows) -> Rows:
    """The rows right under the header that have words where the others have numbers."""
    last = below[-5:] if len(below) > 10 else below[-1:]
    spread = range(len(names))[:: len(names) // ENOUGH_COLUMNS + 1]
    numeric = [i for i in spread if any(NUMERIC.fullmatch(row[i]) for row in last)]

    def is_text(row: list[str]) -> bool:
        cells = [row[i] for i in numeric]
        n_words = sum(is_word(cell) and not NUMBER_WITH_UNIT.fullmatch(cell) for cell in cells)
        n_numbers = sum(1 for cell in cells if NUMERIC.fullmatch(cell))
        return n_words >= (2 if row[0] else 1) and n_words >= 4 * n_numbers

    found = list(takewhile(is_text, below[:-1]))
    return found or [row for row in below[:-1][:1] if _numbers_replicates(names, row, below[-1])]


def _needs_second_row(names: list[str], values: list[str]) -> bool:
    """Whether its columns of numbers lack names of their own."""
    own = [
        name for name, cell in zip(names[1:], values[1:], strict=False) if NUMERIC.fullmatch(cell)
    ]
    return 4 * len(set(own) - {""}) <= 3 * len(own)


def _numbers_replicates(names: list[str], row: list[str], values: list[str]) -> bool:
    """As `1, 2, 1, 2` does under `Control, Control, Treated, Treated`."""
    if not _needs_second_row(names, values) or not all(map(NUMERIC.fullmatch, row[1:])):
        return False
    seen: Counter[str] = Counter()
    counted = []
    for group in _carried(names)[1:]:
        seen[group] += 1
        counted.append(str(seen[group]))
    is_no_feature = describes_samples(row[0]) or (not row[0] and is_word(values[0]))
    return len(row) > 3 and (is_no_feature or row[1:] == counted)


def _carried(names: list[str]) -> list[str]:
    """A merged cell has its text only in its first column."""
    filled = np.maximum.accumulate([i if name or i < 2 else 0 for i, name in enumerate(names)])
    return [names[i] for i in filled]


def _joined(upper: list[str], lower: list[str]) -> list[str]:
    pairs = zip(_carried(upper)[1:], lower[1:], strict=False)
    return [lower[0] or upper[0], *(" ".join(dict.fromkeys(filter(None, own))) for own in pairs)]


def _extent(row: list[str]) -> int:
    return next((i for i in range(len(row), 0, -1) if row[i - 1]), 0)


def _titles(rows: Rows) -> list[str]:
    return [f"Rows above the header are left out: {_starts(rows)}."] * bool(rows)


def _starts(rows: Rows) -> str:
    return listing([" ".join(filter(None, row[:30]))[:60] for row in rows], 3)


def _spans(row: list[str], below: Rows, extent: int) -> bool:
    comment = row[0].startswith("#") and below and not any(map(NUMERIC.fullmatch, below[0]))
    is_of_other_width = row[0].startswith("#") and below and not 0 <= len(row) - len(below[-1]) <= 1
    return _extent(row) >= extent and not comment and not is_of_other_width


def _is_data(row: list[str], below: Rows, options: Options) -> bool:
    """Whether the row has numbers wherever the rows below do, and nothing that marks a header."""
    if not any(map(NUMERIC.fullmatch, row)) or row == [str(i) for i in range(len(row))]:
        return False  # pandas calls unnamed columns 0, 1, 2...
    for i, cell in enumerate(row):
        if i and NUMERIC.fullmatch(cell):
            continue
        column = [other[i] for other in below if i < len(other)]
        if (cell or i == 0) and options.role(cell) and cell not in column:
            return False
        if is_word(cell) and any(map(NUMERIC.fullmatch, column)):
            return False
    return True


def _may_be_names(row: list[str], below: Rows) -> bool:
    """Years or wavelengths rise along a header. A word that is like those below is a value."""
    if not (words := {i: cell for i, cell in enumerate(row) if is_word(cell)}):
        return len(row) > 3 and are_a_scale(row)
    if any(not set(words.values()).isdisjoint(other) for other in below):
        return False
    numbers = [cell for i, cell in enumerate(row) if i not in words]
    stems = {_stem(other[i]) for i in words for other in below if i < len(other)}
    are_alike = all(_stem(word) in stems for word in words.values())
    # Symbols share no stem, but are in capitals or have a digit, as few headers do.
    are_symbols = all(re.search(r"\d|^[^a-z]{3,}$", word) for word in words.values())
    are_names = len(set(numbers)) == len(numbers)
    return are_names and not are_alike and (not are_symbols or are_a_scale(numbers))


def _stem(name: str) -> str:
    return re.sub(r"\d+", "0", name)


def _is_long_scale(row: list[str], following: list[str]) -> bool:
    return len(row) > LONG_SCALE and are_a_scale(row[1:]) and not are_a_scale(following[1:])
