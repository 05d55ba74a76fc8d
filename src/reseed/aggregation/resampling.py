"""Uncertainty, from resampling whole runs.

The 300 pairs of 25 runs are not 300 observations: each run is in 24 of them. Drawing runs, and
taking the pairs of what was drawn, keeps that dependence.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.special import ndtri, stdtrit

from reseed import metrics
from reseed.aggregation.configuration import Configuration
from reseed.aggregation.memo import remembered

DRAWS = 2000
MIN_RUNS = 5  # fewer are too few to resample
TAILS = (0.025, 0.975)


@dataclass(frozen=True)
class Estimate:
    """A mean over runs, and its values on resampled runs; NaN if there are too few."""

    value: float
    draws: np.ndarray

    @property
    def interval(self) -> tuple[float, float]:
        low, high = np.quantile(self.draws, TAILS)
        return float(low), float(high)

    def __neg__(self) -> "Estimate":
        return Estimate(-self.value, -self.draws)

    def __sub__(self, other: "Estimate") -> "Estimate":
        return Estimate(self.value - other.value, self.draws - other.draws)

    def beats(self, other: "Estimate") -> bool:
        """Whether the 95% interval of the difference lies above zero."""
        return round((self - other).interval[0], 9) > 0


@remembered
def mean_score(configuration: Configuration, score: str) -> Estimate:
    """Of one of `Configuration.scores`."""
    values = configuration.scores(score)
    if not len(values):
        return Estimate(np.nan, np.full(DRAWS, np.nan))
    counts = _draw_counts(configuration, int(configuration.sound.sum()))
    if score in configuration.pairs.scores:
        draws = configuration.pairs.mean(score, counts)
    else:
        draws = counts @ values / len(values)
    bounds = (0, np.inf) if score == "quantization_error" else (-1, 1)
    return Estimate(values.mean(), _widened(values.mean(), draws, counts.shape[1]).clip(*bounds))


def mean_coverage(c: Configuration, classes: list[int], *, held_out: bool = False) -> Estimate:
    """Effective coverage, averaged over these classes."""
    values = c.held_out_coverage if held_out else c.coverage
    return Estimate(values[classes].mean(), _coverage_draws(c, classes, held_out).mean(axis=1))


def coverage_intervals(configuration: Configuration) -> np.ndarray:
    """(2, n_classes): what `mean_coverage` gives for each class alone, from one resampling."""
    return np.quantile(_coverage_draws(configuration, slice(None)), TAILS, axis=0)


def _coverage_draws(
    c: Configuration, classes: list[int] | slice, held_out: bool = False
) -> np.ndarray:
    capture, purity = (s[:, classes] for s in (c.held_out if held_out else (c.capture, c.purity)))
    draws = metrics.effective_coverage(capture, purity, _draw_counts(c, len(c.runs)))
    return _widened(metrics.effective_coverage(capture, purity), draws, len(c.runs)).clip(0, 1)


def _widened(value: float | np.ndarray, draws: np.ndarray, n_runs: int) -> np.ndarray:
    """As Student's t widens the normal: few runs also say little about their own spread."""
    factor = stdtrit(max(n_runs - 1, 1), TAILS[1]) / ndtri(TAILS[1])
    return value + factor * (draws - value)


def _draw_counts(configuration: Configuration, n_runs: int) -> np.ndarray:
    """(DRAWS, n_runs). Seeded by the configuration, so that a report never changes by itself."""
    if configuration.deterministic:
        return np.ones((DRAWS, n_runs))
    if n_runs < MIN_RUNS:
        return np.full((DRAWS, n_runs), np.nan)
    return _drawn(int(configuration.runs[0].identity.key[:16], 16), n_runs)


@lru_cache(maxsize=2)
def _drawn(seed: int, n_runs: int) -> np.ndarray:
    rng = np.random.default_rng(seed)
    # Drawing n - 1 runs undoes the narrowness of the plain bootstrap on few of them.
    spare = DRAWS if n_runs < 2 * MIN_RUNS else 10  # for the draws that hit one run every time
    counts = rng.multinomial(n_runs - 1, np.full(n_runs, 1 / n_runs), DRAWS + spare)
    with_a_pair = counts[counts.max(axis=1) < n_runs - 1]
    return with_a_pair[:DRAWS] * n_runs / (n_runs - 1)
