"""Reading a text matrix of the paper's size, each way round."""

from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from benchmarks.measure import Row, empty_folder, python

SAMPLES, GENES = 10_095, 13_634
LOAD = (
    "from reseed.cache import Cache; from reseed.data import load; "
    "assert load({{'path': 'matrix.tsv', 'scale': {}}}, Cache.from_environment()).X.shape == {}"
)
PANDAS = "import pandas; pandas.read_csv('matrix.tsv', sep='\\t', index_col=0)"


def text() -> Iterator[Row]:
    for samples, genes_in_rows in (SAMPLES, False), (SAMPLES, True), (SAMPLES // 10, False):
        with empty_folder() as folder:
            with ProcessPoolExecutor(1) as process:  # or its memory would count as the reader's
                process.submit(_write, folder / "matrix.tsv", samples, genes_in_rows).result()
            size = (folder / "matrix.tsv").stat().st_size / 1e9
            theirs = python(folder, "-c", PANDAS)
            cold, warm = (python(folder, "-c", LOAD.format(False, (samples, GENES))) for _ in "12")
            scaled = python(folder, "-c", LOAD.format(True, (samples, GENES)))
        work = f"Reading {samples:,} x {GENES:,}, {'genes' if genes_in_rows else 'samples'} in rows"
        note = (
            f"{size:.2f} GB of text; memory {cold.gigabytes / (4e-9 * samples * GENES):.1f}x the "
            f"float32 matrix; again {warm.seconds:.1f} s; then z-scored {scaled.seconds:.1f} s"
        )
        yield Row(work, cold.seconds, "pandas.read_csv", theirs.seconds, note)


def _write(path: Path, n_samples: int, genes_in_rows: bool) -> None:
    """Synthetic log ratios with four decimals."""
    names = [f"sample_{i}" for i in range(n_samples)], [f"gene_{i}" for i in range(GENES)]
    rows, columns = names[::-1] if genes_in_rows else names
    rng = np.random.default_rng(0)
    numbers = np.array([f"{value:.4f}" for value in rng.normal(0, 2, 100_000)], object)
    with path.open("w") as file:
        print("name", *columns, sep="\t", file=file)
        for row in rows:
            print(row, "\t".join(rng.choice(numbers, len(columns))), sep="\t", file=file)
