"""Small pieces of sentences."""

from collections.abc import Iterable

from reseed.aggregation.configuration import Configuration
from reseed.aggregation.resampling import Estimate


def listing(items: Iterable[str], most: int = 4) -> str:
    names = list(items)
    if len(names) > most:
        names[most - 1 :] = [f"{len(names) - most + 1} others"]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def interval(low: float, high: float) -> str:
    """Empty if there were too few runs for one, or if it has no width."""
    return f"{low:.3f} to {high:.3f}" if high - low >= 5e-4 else ""


def with_interval(estimate: Estimate) -> str:
    bounds = interval(*estimate.interval)
    return f"{estimate.value:.3f}" + (f" (95% interval {bounds})" if bounds else "")


def baselines(configuration: Configuration, classes: list[int]) -> str:
    held_out, chance = configuration.held_out_coverage, configuration.chance
    return f"held out {held_out[classes].mean():.3f}, chance {chance[classes].mean():.3f}"
