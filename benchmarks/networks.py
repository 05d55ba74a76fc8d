"""The growing networks."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from minigng import MiniGNG

from benchmarks import inputs, plain
from benchmarks.measure import Row, median_over_seeds, timed
from reseed import GNG, Geometry, GeSOMChain, GeSOMTree
from reseed.geometry.coordinates import Coordinates
from reseed.methods.base import Clusterer
from reseed.methods.networks import shuffled_steps


def fits() -> Iterator[Row]:
    X = inputs.blobs(6500, 2)
    samples = Coordinates(Geometry(X)).samples
    for kind in (GeSOMTree, GeSOMChain):
        ours = median_over_seeds(partial(_fit, kind, X))
        theirs = timed(plain.gesom, kind(), samples, np.random.RandomState(1000))
        yield Row(f"`{kind.__name__}`, 6,500 x 2", ours, "plain NumPy", theirs)
    capacity = int(8 * np.sqrt(len(X)))
    order = shuffled_steps(len(X), 400 * capacity, np.random.RandomState(1000))
    theirs = timed(plain.gng, samples[:2], samples[order], capacity)
    ours = median_over_seeds(partial(_fit, GNG, X))
    yield Row("`GNG`, 6,500 x 2", ours, "plain NumPy", theirs)
    peer = MiniGNG(len(order) // len(X), 100, capacity, 0.05, 0.0006, max_edge_age=40)
    yield Row("`GNG`, 6,500 x 2", ours, "minigng", timed(peer.fit, samples))


def _fit(kind: type[Clusterer], X: np.ndarray, seed: int) -> None:
    kind(random_state=seed).fit(X)
