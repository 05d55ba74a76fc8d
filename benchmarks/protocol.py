"""`study=paper` at the paper's shape, and the baselines in it."""

import warnings
from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn import cluster, mixture

from benchmarks import inputs, peers
from benchmarks.measure import Row, empty_folder, reseed, timed

TIMED_K = (20, 100, 400)


def paper() -> Iterator[Row]:
    with empty_folder() as folder:
        study = reseed(folder, "run -m study=paper data=pancancer")
        stored = sum(file.stat().st_size for file in (folder / "mlruns").rglob("*")) / 1e9
        report = reseed(folder, "report")
        cost = pd.read_csv(folder / "reports/pancancer/cost.csv")

    X = inputs.paper_sized().astype(np.float64)
    baselines = {
        "spectral": cluster.SpectralClustering(
            20, affinity="nearest_neighbors", n_neighbors=15, random_state=1000
        ),
        "gmm": mixture.GaussianMixture(20, covariance_type="diag", random_state=1000),
    }
    with warnings.catch_warnings(action="ignore"):
        seconds = {method: timed(model.fit, X) for method, model in baselines.items()}
    kmeans = [peers.kmeans(X, k)[0] for k in TIMED_K]

    theirs = 25 * (
        sum(peers.minisom_map(X, side) for side in (5, 10, 15, 20, 25, 30))
        + (1 + 10 + 20) * np.interp([19, 20, 25, 50, 100, 200, 400], TIMED_K, kmeans).sum()
        + peers.minisom_map(X, 20)  # under som_super
        + (1 + 5) * kmeans[0]  # the scattered seeds, and the votes of five consensus runs
        + sum(seconds.values())
    )
    note = f"{study.gigabytes:.2f} GB of memory, {stored:.2f} GB of runs; peers scaled up"
    yield Row(
        "`study=paper`, report included", study.seconds, "MiniSom, scikit-learn", theirs, note
    )
    yield Row(f"`reseed report` on its {cost['runs'].sum() + 25} runs", report.seconds)
    for method, own in cost.set_index("method").loc[list(baselines)].iterrows():
        ours = (own["total_seconds"] + own["geometry_seconds"]) / own["runs"]
        note = "with a 25th of the work that its seeds share; Gram matrix ready"
        yield Row(f"`{method}`, per seed", ours, "scikit-learn", seconds[method], note)
