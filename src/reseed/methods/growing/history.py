"""A record of a network's growth, small enough to store with every run."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from reseed.geometry.coordinates import Coordinates
from reseed.methods.growing.graph import components, edges
from reseed.outputs import Growth

SPACING = 1.2  # of the epochs that are plotted
MOST_PLOTTED_SAMPLES = 2000


class Network(NamedTuple):
    weights: np.ndarray
    linked: np.ndarray


class History:
    """Consumes the network of each epoch, from epoch 0. Frames thin out, as change does."""

    def __init__(self, space: Coordinates, epochs: Iterable[Network]) -> None:
        counts, frames, due = [], {}, 0.0
        for epoch, network in enumerate(epochs):
            parts = components(network.linked)
            counts.append((len(parts), parts.max() + 1))
            if epoch >= due:
                frames[epoch], due = _frame(space, network, parts), epoch * SPACING + 1
        frames[epoch] = _frame(space, network, parts)
        self.last, self.last_parts = network, parts
        self.curves = dict(zip(("neurons", "subnetworks"), np.transpose(counts), strict=True))

        points, groups, links = zip(*frames.values(), strict=True)
        plotted = np.random.default_rng(0).permutation(len(space.samples))[:MOST_PLOTTED_SAMPLES]
        self.growth = Growth(
            samples=space.projected(space.samples[plotted]),
            epochs=np.array(list(frames)),
            sizes=np.array([[*map(len, points)], [*map(len, links)]]),
            neurons=np.vstack(points),
            parts=np.concatenate(groups).astype(np.int16),
            edges=np.vstack(links).astype(np.int16),
            counts=np.array(counts, np.int16),
        )


def _frame(space: Coordinates, network: Network, parts: np.ndarray) -> tuple[np.ndarray, ...]:
    return space.projected(network.weights), parts, edges(network.linked)
