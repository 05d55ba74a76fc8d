"""Single fits from Python."""

from collections.abc import Iterator

import numpy as np

from benchmarks import inputs, peers
from benchmarks.measure import Row, median_over_seeds, timed
from reseed import SOM, BatchSOM, Clusterer, Geometry, KMeans


def paper_shape() -> Iterator[Row]:
    X = inputs.paper_sized()
    geometry = Geometry(X)
    ours = median_over_seeds(lambda seed: SOM(20, random_state=seed).fit(geometry))
    work = "20 x 20 map, geometry ready"
    yield Row(work, ours, "MiniSom", minisom := peers.minisom_map(X, 20), peers.SCALED)
    for dtype in ("float64", "float32"):
        theirs = peers.torch_map(X, 20, dtype)
        yield Row(work, ours, f"PyTorch step by step, {dtype}", theirs, peers.SCALED)
    alone = timed(SOM(20, random_state=1000).fit, X)
    yield Row("20 x 20 map, no geometry", alone, "MiniSom", minisom, peers.SCALED)

    X = X.astype(np.float64)
    for k in (20, 400):
        # How long a fit takes depends on its seed, so both sides take the same ones.
        seeds = range(1000, 1003 if k == 20 else 1001)
        models = [KMeans(k, random_state=seed) for seed in seeds]
        models[0].fit(geometry)
        ours = np.mean([timed(model.fit, geometry) for model in models])
        seconds, labels = zip(*(peers.kmeans(X, k, seed) for seed in seeds), strict=True)
        note = agreement(np.array([model.labels_ for model in models]), np.array(labels))
        yield Row(f"K-means k = {k}, geometry ready", ours, "scikit-learn", np.mean(seconds), note)
        alone = timed(models[0].fit, X)
        yield Row(f"K-means k = {k}, no geometry", alone, "scikit-learn", seconds[0])


def wide() -> Iterator[Row]:
    """25 seeds, geometry included."""
    X, seeds = inputs.blobs(*inputs.WIDE), range(1000, 1025)

    def fits(model: Clusterer) -> None:
        geometry = Geometry(X)
        for seed in seeds:
            model.set_params(random_state=seed).fit(geometry)

    faiss = sum(peers.faiss_kmeans(X, 20, seed) for seed in seeds)
    sklearn = sum(peers.kmeans(X, 20, seed)[0] for seed in seeds)
    fastersom = sum(peers.fastersom_map(X, 20, seed) for seed in seeds)
    kmeans = min(
        ("faiss", faiss, peers.FAISS), ("scikit-learn", sklearn, "float32"), key=lambda p: p[1]
    )
    for name, model, peer in (
        ("kmeans", KMeans(20), kmeans),
        ("som", SOM(20), ("fastersom", fastersom, peers.FASTERSOM)),
        ("som_batch", BatchSOM(20), ("fastersom", fastersom, peers.FASTERSOM)),
    ):
        model.fit(Geometry(X))
        yield Row(f"{inputs.size(X)}: 25 fits of `{name}`", timed(fits, model), *peer)


def large_and_tall() -> Iterator[Row]:
    """One fit of a plain float32 matrix, assignment included."""
    for shape in (inputs.LARGE, inputs.TALL):
        X = inputs.blobs(*shape)
        for model in (KMeans(3), SOM(3), BatchSOM(3, max_samples=30_000)):
            model.fit(X[:40_000, :50].copy())
        for k in (20, 100):
            model, work = KMeans(k, random_state=1000), f"{inputs.size(X)}: K-means k = {k}"
            ours, (double, labels) = timed(model.fit, X), peers.kmeans(X.astype(np.float64), k)
            yield Row(work, ours, "scikit-learn, float64", double, agreement(model.labels_, labels))
            yield Row(work, ours, "scikit-learn, float32", peers.kmeans(X, k)[0])
            yield Row(work, ours, "faiss", peers.faiss_kmeans(X, k, assign=True), peers.FAISS)
        fastersom = "fastersom", peers.fastersom_map(X, 20), peers.FASTERSOM
        work, online = f"{inputs.size(X)}: 20 x 20", timed(SOM(20, random_state=1000).fit, X)
        minisom = peers.minisom_map(X, 20) * len(X) / peers.STEPS
        yield Row(f"{work} `som`", online, "MiniSom", minisom, peers.SCALED)
        yield Row(f"{work} `som`", online, *fastersom)
        yield Row(f"{work} `som_batch`", timed(BatchSOM(20, random_state=1000).fit, X), *fastersom)
        if shape == inputs.TALL:
            every = timed(BatchSOM(20, max_samples=len(X), random_state=1000).fit, X)
            yield Row(f"{work} `som_batch`, trained on every row", every, *fastersom)


def agreement(ours: np.ndarray, theirs: np.ndarray) -> str:
    differing = np.count_nonzero(ours != theirs)
    return f"{differing:,} labels differ" if differing else "same labels"
