"""10x Genomics folders: a Matrix Market file, and the names of its genes and cells."""

import numpy as np
from scipy.io import mmread

from reseed.data.options import Options
from reseed.data.readers.file import DataFile, parsing
from reseed.data.readers.formats import ending, names_beside
from reseed.data.readers.matrices import GENES, by_samples, keep_genes
from reseed.data.readers.records import records
from reseed.data.readers.text import lines
from reseed.data.table import Table
from reseed.errors import ReseedError


def read(file: DataFile, options: Options) -> Table:
    parts = names_beside(matrix := file.parts[0])
    if absent := {"barcodes", "features"} - parts.keys():
        raise ReseedError(
            "A 10x folder holds matrix.mtx, barcodes.tsv and features.tsv or genes.tsv, each "
            f"perhaps gzipped. This one lacks the {' and the '.join(sorted(absent))}."
        )
    with parsing("a Matrix Market file"):
        table = Table.of_matrix(mmread(matrix), matrix.name)
    genes, cells = (_rows(DataFile(parts[part])) for part in ("features", "barcodes"))
    # The lists of names tell which way round the matrix is, and whether they have headers.
    n_rows, n_columns = table.values.shape
    fits = {
        cells_in_rows: (len(genes) - n_genes, len(cells) - n_cells)
        for cells_in_rows, n_genes, n_cells in (
            (False, n_rows, n_columns),
            (True, n_columns, n_rows),
        )
        if {len(genes) - n_genes, len(cells) - n_cells} <= {0, 1}
    }
    if not fits:
        raise ReseedError(
            f"The matrix is {n_rows:,} x {n_columns:,}, but there are {len(genes):,} genes and "
            f"{len(cells):,} barcodes. Use the files that belong together."
        )
    cells_in_rows = min(
        fits, key=lambda way: (sum(fits[way]), way == (options.transpose is not False))
    )
    genes, cells = genes[fits[cells_in_rows][0] :], cells[fits[cells_in_rows][1] :]
    if cells_in_rows:
        table.turn()
    table.ids = np.array([gene[:2][-1] for gene in genes])  # the symbol, if there is one
    table.features = np.array([cell[0] for cell in cells])
    keep_genes(table, np.array([gene[2] if len(gene) > 2 else GENES for gene in genes]), options)
    if cells_in_rows:
        table.turn()
    return by_samples(table, options, features_in_rows=not cells_in_rows)


def _rows(file: DataFile) -> list[list[str]]:
    delimiter = "," if ending(file.path) == ".csv" else "\t"
    with lines(file) as text:
        return [record.cells(delimiter) for record in records(text, delimiter)]
