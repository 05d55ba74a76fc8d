"""GCT 1.2 and 1.3: genes in rows, under a version and the dimensions."""

from collections.abc import Iterator
from itertools import islice

from reseed.data.options import Options
from reseed.data.readers.annotated import annotated_matrix
from reseed.data.readers.file import DataFile
from reseed.data.readers.records import Record, records
from reseed.data.readers.text import lines
from reseed.data.table import Table
from reseed.errors import ReseedError

VERSIONS = ("#1.2", "#1.3")


def read(file: DataFile, options: Options) -> Table:
    with lines(file) as text:
        return _table(records(text, "\t"), options)


def _table(rows: Iterator[Record], options: Options) -> Table:
    try:
        version, sizes, header = (row.cells("\t") for row in islice(rows, 3))
        n_genes, n_samples, *extra = (int(size) for size in sizes if size)
        n_descriptions, n_annotations = extra or (1, 0)
    except ValueError:
        version = [""]
    if version[0] not in VERSIONS:
        raise ReseedError(
            "A GCT file starts with #1.2 or #1.3, its dimensions and a header, all separated by "
            "tabs. Download it again or, if it is a plain table, give it the ending .tsv."
        )
    first = 1 + n_descriptions
    described = (row.cells("\t") for row in islice(rows, n_annotations))
    annotations = {cells[0]: cells[first:] for cells in described}
    return annotated_matrix(header, first, rows, annotations, options, (n_genes, n_samples))
