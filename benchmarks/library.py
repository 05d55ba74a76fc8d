"""Each method, metric and reader from Python, beside the library that one would use instead."""

import warnings
from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations

import anndata
import hdbscan
import igraph
import leidenalg
import numpy as np
import pandas as pd
from sklearn import cluster, mixture, neighbors
from sklearn import metrics as their_metrics

import reseed
from benchmarks import inputs, peers
from benchmarks.measure import Row, empty_folder, timed
from reseed import data
from reseed import metrics as our_metrics
from reseed.cache import Cache

MEDIUM = (5000, 2000)
K = 10


def _their_leiden(X: np.ndarray) -> None:
    edges = np.column_stack(neighbors.kneighbors_graph(X, 15, n_jobs=-1).nonzero())
    graph = igraph.Graph(len(X), edges).simplify()
    leidenalg.find_partition(graph, leidenalg.RBConfigurationVertexPartition, seed=0)


def _their_consensus(X: np.ndarray) -> None:
    runs = [cluster.KMeans(K, n_init=1, random_state=seed).fit_predict(X) for seed in range(25)]
    apart = np.mean([run[:, None] != run for run in runs], axis=0)
    cluster.AgglomerativeClustering(K, metric="precomputed", linkage="average").fit(apart)


PAIRS: dict[str, tuple[reseed.Clusterer, str, Callable[[np.ndarray], object] | None]] = {
    "kmeans": (reseed.KMeans(K), "scikit-learn", cluster.KMeans(K, n_init=1, random_state=0).fit),
    "som": (reseed.SOM(10), "fastersom", partial(peers.fastersom_map, side=10)),
    "som_batch": (reseed.BatchSOM(10), "fastersom", partial(peers.fastersom_map, side=10)),
    "gmm": (
        reseed.GMM(K),
        "scikit-learn",
        mixture.GaussianMixture(K, covariance_type="diag", random_state=0).fit,
    ),
    "spectral": (
        reseed.Spectral(K),
        "scikit-learn",
        cluster.SpectralClustering(K, affinity="nearest_neighbors", n_neighbors=15).fit,
    ),
    "leiden": (reseed.Leiden(resolution=1), "scikit-learn, leidenalg", _their_leiden),
    "hdbscan": (reseed.HDBSCAN(), "hdbscan", hdbscan.HDBSCAN().fit),
    "consensus": (reseed.Consensus(K), "scikit-learn", _their_consensus),
    "som_super": (reseed.SuperSOM(K, grid=10), "", None),
    "gap": (reseed.GapKMeans(), "", None),
    "gesom_tree": (reseed.GeSOMTree(), "", None),
    "gesom_chain": (reseed.GeSOMChain(), "", None),
    "gng": (reseed.GNG(), "", None),
    "igg": (reseed.IGG(), "", None),
    "gsom": (reseed.GSOM(), "", None),
    "growing_grid": (reseed.GrowingGrid(), "", None),
}
GROWING = list(PAIRS)[-6:]
AT_SHAPE = {
    inputs.SMALL: list(PAIRS),
    inputs.WIDE: list(PAIRS),
    MEDIUM: [name for name in PAIRS if name not in GROWING],
    inputs.LARGE: ["gmm", "gap"],
    inputs.TALL: ["gmm", "gap"],
}


def methods() -> Iterator[Row]:
    """One fit of a plain float32 matrix, so with no geometry to share."""
    warnings.simplefilter("ignore")
    for shape, names in AT_SHAPE.items():
        X = inputs.blobs(*shape)
        for name in names:
            model, peer, theirs = PAIRS[name]
            model.set_params(**dict.fromkeys(model.get_params().keys() & {"random_state"}, 0))
            fits = [model.fit, *filter(None, [theirs])]
            for fit in fits if shape == inputs.SMALL else []:
                fit(X)  # loads its code
            ours, *others = (timed(fit, X) for fit in fits)
            yield Row(f"{inputs.size(X)}: `{name}`", ours, peer, *others)


def metrics() -> Iterator[Row]:
    rng = np.random.default_rng(0)
    for n in (100, 10_095, 1_000_000):
        labels, runs = rng.integers(20, size=n), rng.integers(min(n // 4, 400), size=(25, n))
        runs, classes = runs.astype(np.int32), our_metrics.Classes(labels)

        def their_pair(a: np.ndarray, b: np.ndarray) -> None:
            their_metrics.normalized_mutual_info_score(a, b, average_method="geometric")
            their_metrics.adjusted_rand_score(a, b)

        our_metrics.pairwise_agreement(runs[:2]), our_metrics.recurrence(runs[0], runs[:2])
        theirs = sum(timed(their_pair, *pair) for pair in combinations(runs[:3], 2)) * 100
        ours = timed(our_metrics.pairwise_agreement, runs)
        work = f"25 runs of {n:,} samples:"
        yield Row(
            f"{work} NMI and ARI", ours, "scikit-learn", theirs, "peer scaled up from 3 pairs"
        )
        coverage = sum(timed(classes.scores, run) for run in runs)
        coverage += timed(classes.chance, runs) + timed(classes.held_out, runs)
        yield Row(f"{work} coverage and its baselines", coverage)
        yield Row(
            f"{work} Jaccard and consistency", timed(our_metrics.recurrence, runs[0], runs[1:])
        )


FORMATS: dict[str, tuple[Callable, str, Callable]] = {
    "csv": (partial(pd.DataFrame.to_csv, index=False), "pandas", pd.read_csv),
    "parquet": (pd.DataFrame.to_parquet, "pandas", pd.read_parquet),
    "npy": (lambda frame, file: np.save(file, np.ascontiguousarray(frame)), "NumPy", np.load),
    "h5ad": (
        lambda frame, file: anndata.AnnData(frame).write_h5ad(file),
        "anndata",
        anndata.read_h5ad,
    ),
    "xlsx": (
        partial(pd.DataFrame.to_excel, index=False),
        "pandas",
        partial(pd.read_excel, engine="calamine"),
    ),
}


def readers() -> Iterator[Row]:
    """reseed also checks every cell, hashes the file and writes its cache. The peers only read."""
    warnings.simplefilter("ignore")
    shapes = {inputs.SMALL: list(FORMATS), inputs.WIDE: ["csv", "parquet", "h5ad"]}
    for shape, endings in (shapes | {inputs.TALL: ["parquet", "npy", "h5ad"]}).items():
        X = inputs.blobs(*shape)
        for ending in endings:
            write, peer, read = FORMATS[ending]
            with empty_folder() as folder:
                write(pd.DataFrame(X).add_prefix("f"), file := folder / f"matrix.{ending}")
                load = partial(data.load, {"path": file, "scale": False})
                if shape == inputs.SMALL:
                    load(Cache(folder / "first")), read(file)
                ours = timed(load, Cache(folder / "cache"))
                yield Row(f"{inputs.size(X)}: .{ending}", ours, peer, timed(read, file))
