"""A record of a network's growth, small enough to store with every run."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from reseed.methods.growing.graph import components, edges
from reseed.methods.growing.space import Space
from reseed.outputs import Growth

SPACING = 1.2  # of the epochs that are drawn
MOST_DRAWN_SAMPLES = 2000


class Network(NamedTuple):
    weights: np.ndarray
    linked: np.ndarray


class History:
    """Consumes the network of each epoch, from epoch 0. Frames thin out, as change does."""

    def __init__(self, space: Space, epochs: Iterable[Network]) -> None:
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
        drawn = np.random.default_rng(0).permutation(len(space.samples))[:MOST_DRAWN_SAMPLES]
        self.growth = Growth(
            samples=space.on_paper(space.samples[drawn]),
            epochs=np.array(list(frames)),
            sizes=np.array([[*map(len, points)], [*map(len, links)]]),
            neurons=np.vstack(points),
            parts=np.concatenate(groups).astype(np.int16),
            edges=np.vstack(links).astype(np.int16),
            counts=np.array(counts, np.int16),
        )


def _frame(space: Space, network: Network, parts: np.ndarray) -> tuple[np.ndarray, ...]:
    return space.on_paper(network.weights), parts, edges(network.linked)
