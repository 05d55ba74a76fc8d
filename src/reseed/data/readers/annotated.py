"""The body of the formats that keep genes in rows and describe the samples above them."""

from collections.abc import Iterator

import numpy as np

from reseed.data.readers.cells import parse_blocks, stray_word
from reseed.data.readers.file import Options
from reseed.data.readers.records import Record, blocks
from reseed.data.readers.roles import choose
from reseed.data.table import Table, listing
from reseed.errors import ReseedError


def annotated_matrix(
    header: list[str],
    first: int,
    body: Iterator[Record],
    annotations: dict[str, list[str]],
    options: Options,
) -> Table:
    """The columns from `first` on are the samples, and `annotations` describe them."""
    is_sample = np.arange(len(header)) >= first
    grid = parse_blocks(blocks(body, "\t", len(header)), (~is_sample).tolist(), False)
    if not len(grid.values) or not is_sample.any():
        raise ReseedError(
            "Its table has no values. For a sequencing series, GEO keeps them in a supplementary "
            "file: use that."
        )
    for column in sorted(grid.first_words):
        if is_sample[column]:
            raise stray_word(grid.first_words[column], header[column])
    table = Table(grid.values, np.array(grid.texts[0]), np.array(header))
    table.keep(features=is_sample & (table.features != ""))
    if options.transpose is False:
        return table

    table.turn()
    names = list(annotations)
    if options.label is not None:
        name = names[choose(names, options.label, "sample annotation", "data.label")]
        table.labels = np.array((annotations[name] + [""] * len(table.ids))[: len(table.ids)])
        table.label_note = f"Labels come from the sample annotation {name!r}."
    elif names:
        table.label_note = f"Labels could come from {listing(names)}: set data.label."
    return table
