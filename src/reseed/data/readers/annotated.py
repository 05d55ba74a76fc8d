"""The body of the formats that keep genes in rows and describe the samples above them."""

from collections.abc import Iterator

import numpy as np

from reseed.data.layout.cells import parse_blocks, stray_word
from reseed.data.options import Options
from reseed.data.readers.matrices import by_samples
from reseed.data.readers.records import Record, blocks
from reseed.data.table import Table
from reseed.errors import ReseedError


def annotated_matrix(
    header: list[str],
    first: int,
    body: Iterator[Record],
    annotations: dict[str, list[str]],
    options: Options,
    promised: tuple[int, int] | None = None,
) -> Table:
    """The columns from `first` on are the samples, and `annotations` describe them.

    `promised` is the numbers of genes and samples, if the file states them.
    """
    is_sample = (np.arange(len(header)) >= first) & (np.array(header) != "")
    as_text = [column < first for column in range(len(header))]
    grid = parse_blocks(blocks(body, "\t", len(header)), as_text, False)
    if not len(grid.values) or not is_sample.any():
        raise ReseedError(
            "Its table has no values. For a sequencing series, GEO keeps them in a supplementary "
            "file: use that."
        )
    if promised not in (None, held := (len(grid.values), is_sample.sum())):
        raise ReseedError(
            "Its second line promises {:,} genes and {:,} samples, but it holds {:,} and {:,}. "
            "Download it again, or mend that.".format(*promised or (), *held)
        )
    is_used = is_sample & options.selection.within(header).chosen(header)
    for column in sorted(grid.first_words):
        if is_used[column]:
            raise stray_word(grid, column, header[column])
    table = Table(grid.values, np.array(grid.texts[0]), np.array(header))
    table.keep(features=is_sample)
    size = len(table.features)
    described = {name: np.array((own + [""] * size)[:size]) for name, own in annotations.items()}
    return by_samples(
        table, options, {}, described, features_in_rows=True, kind="sample annotation"
    )
