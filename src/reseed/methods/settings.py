"""Checks of an estimator's settings, worded alike for every method."""

import math
from numbers import Integral, Real

import numpy as np

from reseed.errors import DoesNotFit, ReseedError, named

MAX_CLUSTERS = 10_000
MAX_SEED = 2**32 - 1


def require_count(name: str, value: object, most: int, least: int = 1) -> None:
    if (
        isinstance(value, bool)
        or not isinstance(value, Integral)
        or not least <= int(value) <= most
    ):
        raise ReseedError(
            f"{named(name)}={value!r} is not allowed. Use a whole number from {least} to {most:,}."
        )


def require_positive(
    name: str, value: object, most: float = math.inf, *, or_zero: bool = False
) -> None:
    number = float(value) if isinstance(value, Real) and not isinstance(value, bool) else math.nan
    if not (math.isfinite(number) and (0 < number <= most or (or_zero and number == 0))):
        low = "of 0 or more" if or_zero else "above 0"
        high = "" if math.isinf(most) else f" and at most {most:g}"
        raise ReseedError(f"{named(name)}={value!r} is not allowed. Use a number {low}{high}.")


def require_seed(seed: object) -> None:
    if seed is not None and not isinstance(seed, np.random.RandomState):
        require_count("random_state", seed, MAX_SEED, least=0)


def require_clusters(name: str, k: int, available: int, what: str = "samples") -> None:
    require_count(name, k, MAX_CLUSTERS)
    if k > available:
        raise DoesNotFit(
            f"{named(name)}={k} is more than the {available:,} {what}.",
            f"Set {named(name)} to {available:,} or less.",
        )


def require_samples(what: str, n_samples: int, least: int = 1, most: float = math.inf) -> None:
    if not least <= n_samples <= most:
        bound = f"at least {least:,}" if n_samples < least else f"at most {most:,}"
        found = "only 1 sample" if n_samples == 1 else f"{n_samples:,}"
        raise DoesNotFit(
            f"{what} takes {bound} samples, and the data has {found}.",
            "Choose another setting or method.",
        )
