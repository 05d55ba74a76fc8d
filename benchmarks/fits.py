"""Single fits from Python."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from benchmarks import inputs, peers
from benchmarks.measure import Row, median_over_seeds, timed
from reseed import SOM, Geometry, KMeans

SHAPES = {
    "300 x 20,000": (300, 20_000),
    "3,000 x 1,000": (3000, 1000),
    "200,000 x 30": (200_000, 30),
}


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


def other_shapes() -> Iterator[Row]:
    for name, shape in SHAPES.items():
        X = inputs.blobs(*shape)
        ours = median_over_seeds(partial(_map, X), seeds=3)
        theirs = peers.minisom_map(X, 20) * max(len(X) / peers.STEPS, 1)
        yield Row(f"{name}: 20 x 20 map, no geometry", ours, "MiniSom", theirs, peers.SCALED)
        model = KMeans(100, random_state=1000).fit(X)
        ours, (theirs, labels) = timed(model.fit, X), peers.kmeans(X, 100)
        note = agreement(model.labels_, labels)
        yield Row(f"{name}: K-means k = 100, no geometry", ours, "scikit-learn", theirs, note)


def agreement(ours: np.ndarray, theirs: np.ndarray) -> str:
    differing = np.count_nonzero(ours != theirs)
    return f"{differing:,} labels differ" if differing else "same labels"


def _map(X: np.ndarray, seed: int) -> None:
    SOM(20, random_state=seed).fit(X)
