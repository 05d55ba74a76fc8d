"""How right `AutoCluster` is, beside Leiden at scanpy's resolution and at a low one.

    python -m benchmarks.answer [FOLDER] [--structureless 100]

FOLDER holds labelled files, which are read with reseed's defaults. Without it the data is
synthetic. The labels only score the clusters.
"""

import argparse
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from sklearn import datasets
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score
from sklearn.metrics.cluster import contingency_matrix
from sklearn.preprocessing import scale

from benchmarks.whole_reports import data_files
from reseed import AutoCluster, Leiden, ReseedError, data
from reseed.cache import Cache

LEAST_CLASS, RARE = 5, 0.03
CLOUDS = ("white", "correlated", "cube", "heavy tails", "skewed", "counts", "flags", "trajectory")

Labelled = tuple[str, np.ndarray, np.ndarray]


def leiden(X: np.ndarray, resolution: float) -> np.ndarray:
    scores = PCA(min(50, *X.shape), random_state=0).fit_transform(X)
    return Leiden(resolution=resolution, random_state=0).fit_predict(scores)


METHODS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "auto": AutoCluster(random_state=0).fit_predict,
    "leiden 1": partial(leiden, resolution=1),
    "leiden 0.3": partial(leiden, resolution=0.3),
}


def synthetic() -> Iterator[Labelled]:
    for sizes, width in ([15, 15], 500), ([600, 300, 80, 20], 200), ([4990, 10], 20):
        X, y = datasets.make_blobs(sizes, width, cluster_std=width**0.5, random_state=0)
        yield f"blobs {sizes}", X, y
    yield "moons", *datasets.make_moons(600, noise=0.06, random_state=0)
    yield "rings", *datasets.make_circles(800, noise=0.05, factor=0.4, random_state=0)


def from_folder(folder: Path) -> Iterator[Labelled]:
    for path in data_files(folder):
        try:
            dataset = data.load({"path": str(path)}, Cache.from_environment())
        except ReseedError as error:
            print(f"{path.name}: {error}")
            continue
        if dataset.labels is not None:
            yield path.name, dataset.X, dataset.labels


def cloud(number: int) -> tuple[str, np.ndarray]:
    """Synthetic data without clusters, of 30 to 3,000 samples and 2 to 1,500 features."""
    rng, kind = np.random.default_rng([10, number]), CLOUDS[number % len(CLOUDS)]
    n, p = np.exp(rng.uniform(np.log([30, 2]), np.log([3000, 1500]))).astype(int)
    white = rng.normal(size=(n, p))
    mixed = scale(white @ (rng.normal(size=(p, p)) * np.arange(1, p + 1)[:, None] ** -0.7))
    means = np.exp(rng.normal(0, 1.3, p) + rng.normal(0, 0.4, (n, 1)))
    phases = rng.uniform(size=(n, 1)) * rng.uniform(1, 5, p) + rng.uniform(0, 6, p)
    made = (
        white,
        mixed,
        rng.uniform(size=(n, p)),
        mixed / np.sqrt(rng.chisquare(3, (n, 1))),
        np.exp(0.7 * mixed),
        np.log2(1 + rng.poisson(means * rng.gamma(3, 1 / 3, (n, p)))),
        1.0 * (rng.random((n, p)) < rng.uniform(0.1, 0.5, p)),
        np.sin(phases) + white,
    )
    return f"{kind} {n} x {p}", scale(made[CLOUDS.index(kind)])


def scores(labels: np.ndarray, clusters: np.ndarray) -> dict[str, float]:
    """For F1, each class is matched to a cluster of its own."""
    known = labels >= 0
    table = contingency_matrix(labels[known], clusters[known])
    sizes, f1 = table.sum(axis=1), np.zeros(len(table))
    pairs = 2 * table / (sizes[:, None] + table.sum(axis=0))
    matched = linear_sum_assignment(pairs, maximize=True)
    f1[matched[0]] = pairs[matched]
    counted = pd.Series(f1, sizes)[sizes >= LEAST_CLASS]
    return {
        "ARI": adjusted_rand_score(labels[known], clusters[known]),
        "F1": counted.mean(),
        "rare F1": counted[counted.index < RARE * sizes.sum()].mean(),
        "clusters": len(np.unique(clusters)),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", type=Path)
    parser.add_argument("--structureless", type=int, default=100, help="how many such sets")
    given, rows = parser.parse_args(), []
    for name, X, labels in from_folder(given.folder) if given.folder else synthetic():
        for method, fit in METHODS.items():
            start, clusters = time.perf_counter(), fit(X)
            timed = {"set": name, "method": method, "seconds": time.perf_counter() - start}
            rows.append(timed | scores(labels, clusters))
    table = pd.DataFrame(rows)
    print(table.round(2).to_string(index=False))
    print(table.groupby("method").mean(numeric_only=True).round(3))
    split = [name for name, X in map(cloud, range(given.structureless)) if METHODS["auto"](X).any()]
    print(f"Of {given.structureless} synthetic sets without clusters, auto splits: {split}")


if __name__ == "__main__":
    main()
