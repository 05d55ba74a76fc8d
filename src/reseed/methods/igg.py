"""Incremental grid growing."""

from collections.abc import Iterator

import numpy as np

from reseed.methods.base import Seed
from reseed.methods.growing.competition import present
from reseed.methods.growing.graph import edges, kernel_by_hops
from reseed.methods.growing.history import Network
from reseed.methods.networks import SplittingClusterer, random_rows
from reseed.methods.settings import require_count, require_positive

__all__ = ["IGG"]

SIGMA = 0.8
RATES = 0.1, 0.01
NEURONS_PER_ROOT = 3  # of the number of samples
SIDES = (1, -1, 1j, -1j)  # a cell is a complex number


class IGG(SplittingClusterer):
    """A grid that grows at its rim, and whose links come and go. It never loses a neuron.

    Parameters
    ----------
    epochs
        Each shows every sample once, and then grows the grid at one place.
    cut, join
        Grid neighbours are parted beyond `cut` times the mean link, and linked within `join`.

    The attributes are those of `SplittingClusterer`.
    """

    version = 1

    def __init__(
        self, epochs: int = 150, *, cut: float = 2.0, join: float = 1.0, random_state: Seed = None
    ) -> None:
        self.epochs = epochs
        self.cut = cut
        self.join = join
        self.random_state = random_state

    def _check_settings(self, n_samples: int, n_features: int) -> None:
        require_count("epochs", self.epochs, 10_000)
        require_positive("cut", self.cut)
        require_positive("join", self.join)

    def _grow(self, samples: np.ndarray, rng: np.random.RandomState) -> Iterator[Network]:
        cells = {cell: neuron for neuron, cell in enumerate([0, 1, 1j, 1 + 1j])}
        adjacent = _adjacent(cells)
        weights, linked = random_rows(samples, 4, rng), adjacent.copy()
        yield Network(weights, linked)
        for rate in np.linspace(*RATES, self.epochs):
            order = rng.permutation(len(samples))
            errors = present(samples, order, weights, kernel_by_hops(linked, SIGMA), rate).errors
            if len(weights) < NEURONS_PER_ROOT * np.sqrt(len(samples)):
                some = random_rows(samples, 4, rng)
                weights, linked = _extend(cells, weights, linked, errors, some)
                adjacent = _adjacent(cells)
            a, b = edges(adjacent).T
            lengths, held = np.linalg.norm(weights[a] - weights[b], axis=1), linked[a, b]
            usual = lengths[held if held.any() else ~held].mean()
            held = np.where(held, lengths <= self.cut * usual, lengths < self.join * usual)
            linked[a, b] = linked[b, a] = held
            yield Network(weights, linked)


def _adjacent(cells: dict[complex, int]) -> np.ndarray:
    adjacent = np.zeros((len(cells), len(cells)), bool)
    for cell, neuron in cells.items():
        adjacent[neuron, [cells[cell + side] for side in SIDES if cell + side in cells]] = True
    return adjacent


def _extend(
    cells: dict[complex, int],
    weights: np.ndarray,
    linked: np.ndarray,
    errors: np.ndarray,
    random_samples: np.ndarray,
) -> Network:
    """Fill the free cells around the neuron of the rim that has the most error."""
    rim = (cell for cell in cells if any(cell + side not in cells for side in SIDES))
    centre = max(rim, key=lambda cell: errors[cells[cell]])
    parent, old, added = cells[centre], dict(cells), []
    for side, sample in zip(SIDES, random_samples, strict=True):
        if (cell := centre + side) in old:
            continue
        around = [old[cell + step] for step in SIDES if cell + step in old]
        if len(around) > 1:
            added.append(weights[around].mean(axis=0))
        elif centre - side in old and linked[parent, old[centre - side]]:
            added.append(1.5 * weights[parent] - 0.5 * weights[old[centre - side]])
        else:
            added.append(0.99 * weights[parent] + 0.01 * sample)
        cells[cell] = len(cells)
    linked = np.pad(linked, (0, len(added)))
    linked[parent, len(old) :] = linked[len(old) :, parent] = True
    return Network(np.vstack([weights, added]), linked)
