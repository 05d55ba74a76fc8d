"""10x Genomics folders: a Matrix Market file of genes x cells, and the names of both."""

import numpy as np
from scipy.io import mmread

from reseed.data.readers.file import DataFile, Options, parsing
from reseed.data.readers.text import lines
from reseed.data.table import Table, listing
from reseed.errors import ReseedError

GENES = "Gene Expression"


def read(file: DataFile, options: Options) -> Table:
    if absent := {"matrix", "barcodes", "features"} - file.parts.keys():
        raise ReseedError(
            "A 10x folder holds matrix.mtx, barcodes.tsv and features.tsv or genes.tsv, each "
            f"perhaps gzipped. This one lacks the {' and the '.join(sorted(absent))}."
        )
    if options.label is not None:
        raise ReseedError("It holds no labels. Give them by barcode in data.label_file.")
    with parsing("a Matrix Market file"):
        table = Table.of_matrix(mmread(file.parts["matrix"]), "matrix.mtx")
    genes, cells = (_columns(DataFile(file.parts[part])) for part in ("features", "barcodes"))
    if table.values.shape != (len(genes), len(cells)):
        raise ReseedError(
            f"The matrix is {table.values.shape[0]:,} x {table.values.shape[1]:,}, but there are "
            f"{len(genes):,} genes and {len(cells):,} barcodes. Use the files that belong together."
        )
    table.ids = np.array([gene[:2][-1] for gene in genes])  # the symbol, if there is one
    table.features = np.array([cell[0] for cell in cells])
    kinds = np.array([gene[2] if len(gene) > 2 else GENES for gene in genes])
    if GENES in kinds and (others := sorted(set(kinds) - {GENES})):
        table.keep(samples=kinds == GENES)
        table.notes.append(f"Features that are not genes are left out: {listing(others)}.")
    if options.transpose is not False:
        table.turn()
    return table


def _columns(file: DataFile) -> list[list[str]]:
    with lines(file) as text:
        return [line.strip().split("\t") for line in text if line.strip()]
