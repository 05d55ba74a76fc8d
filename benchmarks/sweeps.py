"""Whole commands, from a cold cache, with Hydra and MLflow included."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import numpy as np

from benchmarks import inputs
from benchmarks.measure import Row, empty_folder, median_over_seeds, python, reseed

MAPS = "run -m data=pancancer method=som grid=5,10,15,20,25 seed=range(1000,1025)"
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"], "1")
TWO_WORKERS = "hydra/launcher=joblib hydra.launcher.n_jobs=2"
RUNS = 500


def maps() -> Iterator[Row]:
    with empty_folder() as folder:
        usage = reseed(folder, MAPS)
    from benchmarks import peers  # only now, or its memory would count in the command's peak

    theirs = 25 * sum(peers.minisom_map(inputs.paper_sized(), side) for side in (5, 10, 15, 20, 25))
    note = f"{usage.gigabytes:.2f} GB; {peers.SCALED}"
    yield Row("The 125-map command", usage.seconds, "MiniSom", theirs, note)


def from_cold() -> Iterator[Row]:
    """25 seeds from a file, against 25 times the peer's bare fit of the matrix in memory."""
    from benchmarks import peers

    X = inputs.paper_sized()
    fastersom = peers.fastersom_map(X, 20)
    against = {
        "method=kmeans k=20": (
            "faiss",
            np.mean([peers.faiss_kmeans(X, 20, s) for s in range(3)]),
            peers.FAISS,
        ),
        "method=kmeans k=400": ("faiss", peers.faiss_kmeans(X, 400), peers.FAISS),
        "method=som": ("fastersom", fastersom, peers.FASTERSOM),
        "method=som_batch": ("fastersom", fastersom, peers.FASTERSOM),
    }
    for method, (peer, seconds, note) in against.items():
        with empty_folder() as folder:
            np.save(folder / "matrix.npy", X)
            usage = reseed(folder, f"run -m {method} seed=range(1000,1025) data.path=matrix.npy")
        yield Row(f"25 seeds of `{method}`", usage.seconds, peer, 25 * seconds, note)

    from reseed import BatchSOM, Geometry

    geometry, epochs = Geometry(X), len(BatchSOM().schedule())
    ours = median_over_seeds(lambda seed: BatchSOM(random_state=seed).fit(geometry))
    note = f"its whole fit of {ours:.2f} s over its {epochs} epochs on the samples"
    per_epoch = fastersom / peers.FASTERSOM_EPOCHS
    yield Row("`som_batch` per epoch, geometry ready", ours / epochs, "fastersom", per_epoch, note)
    yield Row(
        "`som_batch`, geometry ready",
        ours,
        "torchsom",
        peers.torchsom_map(X, 20),
        "scaled up from 128 samples",
    )


def cost_per_run() -> Iterator[Row]:
    """Each whole process less its fits, over its runs. reseed's includes its closing tables."""
    script = str(Path(__file__).with_name("plain_hydra.py"))
    with empty_folder() as folder:
        ours = reseed(folder, f"run -m method=kmeans k=10 seed=range({RUNS})").seconds
        ours -= _fit_seconds(folder / "mlruns" / "mlflow.db")
    with empty_folder() as folder:
        theirs = python(folder, script, "-m", "+k=10", f"+seed=range({RUNS})").seconds
        theirs -= _fit_seconds(folder / "mlflow.db")
    work = f"Cost per run around the fit, in {RUNS} runs on digits"
    yield Row(work, ours / RUNS, "Plain Hydra and MLflow", theirs / RUNS)


def workers() -> Iterator[Row]:
    with empty_folder() as folder:
        two = reseed(folder, f"{MAPS} {TWO_WORKERS}")
    with empty_folder() as folder:
        one = reseed(folder, MAPS, **ONE_THREAD)
    yield Row("The 125-map command on two workers", two.seconds, "One, on one thread", one.seconds)


def workers_warm() -> Iterator[Row]:
    """The same with the data and its geometry in the cache, which no worker can speed up."""
    with empty_folder() as folder:
        reseed(folder, "run data=pancancer method=som grid=5 name=first")
        two = reseed(folder, f"{MAPS} name=two {TWO_WORKERS}")
        one = reseed(folder, f"{MAPS} name=one", **ONE_THREAD)
    yield Row("The same, cache warm", two.seconds, "One, on one thread", one.seconds)


def _fit_seconds(database: Path) -> float:
    with closing(sqlite3.connect(database)) as store:
        return store.execute("SELECT sum(value) FROM metrics WHERE key = 'fit_seconds'").fetchone()[
            0
        ]
