"""Capacities that follow the data: `k=found`, `capacity=medium` and `capacity=fine`."""

import math
from typing import Any

import numpy as np

from reseed.errors import ReseedError, did_you_mean
from reseed.geometry import Geometry
from reseed.methods.auto import AutoCluster

KEYS = ("k", "capacity")
WORDS = ("found", "medium", "fine")
SEED = 1000  # that of the presets' own run, so that the numbers agree
USUAL_SIDE, SAMPLES_PER_NODE = 10, 5


def follows_the_data(key: str, value: Any) -> bool:
    return key in KEYS and isinstance(value, str) and value in WORDS


def require_known(key: str, value: Any) -> None:
    if key in KEYS and isinstance(value, str) and value not in WORDS and "${" not in value:
        raise ReseedError(
            f"{key}={value} is not allowed.{did_you_mean(value, WORDS)} "
            f"Use a whole number, or one of: {', '.join(WORDS)}."
        )


def capacity(word: str, geometry: Geometry) -> int:
    """The larger two are squares, so that a map and K-means can have the same."""

    def count() -> np.ndarray:
        return np.array([AutoCluster(random_state=SEED).fit(geometry).n_clusters_])

    found = max(int(geometry.remember(f"clusters found {AutoCluster.version}", count)[0]), 2)
    wanted = max(USUAL_SIDE, math.isqrt(2 * found))
    side = max(min(wanted, math.isqrt(geometry.n_samples // SAMPLES_PER_NODE)), 2)
    middle = max(round(math.sqrt(side * math.sqrt(found))), 2)
    return {"found": found, "medium": middle**2, "fine": side**2}[word]
