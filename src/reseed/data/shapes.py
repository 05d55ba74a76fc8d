"""Two synthetic sets in the plane, of the kinds on which growing networks are shown."""

import numpy as np

from reseed.data.table import Table
from reseed.records import numbered


def volumes() -> Table:
    """Five separated ellipses."""
    rng = np.random.default_rng(0)
    return _table(
        _ellipse(rng, 420, (2, 7.6), (1.7, 1.2), 20),
        _ellipse(rng, 330, (7.6, 8), (1.5, 1.1), -30),
        _ellipse(rng, 160, (5, 4.6), (0.9, 0.9), 0),
        _ellipse(rng, 280, (1.8, 1.8), (1.1, 1.4), -25),
        _ellipse(rng, 310, (8.2, 1.9), (1.6, 1.0), 35),
    )


def mixed() -> Table:
    """Two volumes and three thin shells: one around a volume, and two that hook into each other."""
    rng = np.random.default_rng(0)
    return _table(
        _ellipse(rng, 250, (2.7, 7), (0.9, 0.9), 0),
        _ellipse(rng, 350, (8.6, 7.6), (1.5, 1.1), 40),
        _arc(rng, 420, (2.7, 7), 2.3, (0, 360)),
        _arc(rng, 260, (4.5, 0.6), 2.4, (0, 180)),
        _arc(rng, 260, (6.9, 1.8), 2.4, (180, 360)),
    )


def _ellipse(
    rng: np.random.Generator,
    count: int,
    centre: tuple[float, float],
    radii: tuple[float, float],
    tilt: float,
) -> np.ndarray:
    disc = np.sqrt(rng.uniform(size=count)) * np.exp(2j * np.pi * rng.uniform(size=count))
    stretched = radii[0] * disc.real + 1j * radii[1] * disc.imag
    return complex(*centre) + stretched * np.exp(1j * np.radians(tilt))


def _arc(
    rng: np.random.Generator,
    count: int,
    centre: tuple[float, float],
    radius: float,
    degrees: tuple[float, float],
) -> np.ndarray:
    angles = np.radians(rng.uniform(*degrees, count))
    return complex(*centre) + rng.normal(radius, 0.07, count) * np.exp(1j * angles)


def _table(*clusters: np.ndarray) -> Table:
    points = np.concatenate(clusters)
    return Table(
        np.column_stack([points.real, points.imag]),
        ids=numbered(len(points), "point_"),
        features=np.array(["x", "y"]),
        labels=np.repeat(numbered(len(clusters)), [*map(len, clusters)]),
    )
