"""GEO series matrices: probes in rows, under lines that describe the samples."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import count

from reseed.data.options import Options
from reseed.data.readers.annotated import annotated_matrix
from reseed.data.readers.records import Record, records
from reseed.data.table import Table
from reseed.errors import ReseedError

CUT_SHORT = "It ends before !series_matrix_table_end. Download it again."


def read_lines(lines: Iterator[str], options: Options) -> Table:
    described, numbers = [], count(1)
    for line, _ in zip(lines, numbers, strict=False):
        if line.startswith("!Sample_"):  # GEO escapes no quote inside its quoted text
            described.append([re.sub(r'^"|"$', "", cell.strip()) for cell in line.split("\t")])
        elif line.startswith("!series_matrix_table_begin"):
            break
    body = _until_end(records(lines, "\t", first_line=next(numbers)))
    header = next(body, Record(0, "")).cells("\t")
    return annotated_matrix(header, 1, body, _annotations(described, len(header) - 1), options)


def _until_end(rows: Iterator[Record]) -> Iterator[Record]:
    for row in rows:
        if row.text.startswith("!series_matrix_table_end"):
            return
        yield row
    raise ReseedError(CUT_SHORT)


def _annotations(described: list[list[str]], n_samples: int) -> dict[str, list[str]]:
    """Characteristics by their own names: GEO shifts them up a line where a sample lacks one."""
    characteristics: dict[str, list[str]] = defaultdict(lambda: [""] * n_samples)
    fields = {}
    for field, *cells in described:
        if not field.startswith("!Sample_characteristics"):
            fields[field.removeprefix("!Sample_")] = cells
            continue
        for sample, cell in enumerate(cells[:n_samples]):
            name, colon, value = cell.partition(":")
            if cell:
                channel = " ch2" * field.endswith("_ch2")  # of a two-colour array
                key = name.strip() + channel if colon else field.removeprefix("!Sample_")
                characteristics[key][sample] = value.strip() if colon else cell
    return characteristics | {k: v for k, v in fields.items() if len(set(v)) > 1}
