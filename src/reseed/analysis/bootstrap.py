"""Uncertainty, from bootstrapping whole runs.

The 300 pairs of 25 runs are not 300 observations: each run is in 24 of them. Sampling runs, and
taking the pairs of the sample, keeps that dependence.
"""

import numpy as np
from scipy.special import ndtri, stdtrit

from reseed import metrics
from reseed.records import RunIdentity
from reseed.result import Estimate, Pairs
from reseed.result.estimate import MIN_RUNS, TAILS

DRAWS = 2000
RANGES = {"ari": (-1, 1), "label_ari": (-1, 1), "quantization_error": (0, np.inf)}  # or 0 to 1
NOTHING = Estimate(np.nan, np.full(DRAWS, np.nan))


class Bootstrap:
    """Seeded by the configuration, so that a report never changes by itself."""

    def __init__(self, identity: RunIdentity, n_runs: int) -> None:
        # As Student's t widens the normal: few runs also say little about their own spread.
        self.widening = stdtrit(max(n_runs - 1, 1), TAILS[1]) / ndtri(TAILS[1])
        self.counts = np.full((DRAWS, n_runs), 1.0 if identity.seed is None else np.nan)
        if identity.seed is not None and n_runs >= MIN_RUNS:
            self.counts = _sampled(int(identity.key[:16], 16), n_runs)

    def mean(self, values: np.ndarray, score: str) -> Estimate:
        if not len(values) or np.isnan(values).any():
            return NOTHING
        return self._estimate(values.mean(), self.counts @ values / len(values), score)

    def mean_of_pairs(self, pairs: Pairs, score: str) -> Estimate:
        if not len(pairs.runs):
            return NOTHING
        return self._estimate(pairs.scores[score].mean(), pairs.mean(score, self.counts), score)

    def coverage(self, capture: np.ndarray, purity: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each class's effective coverage, and (DRAWS, n_classes) draws of it."""
        value = metrics.effective_coverage(capture, purity)
        draws = metrics.effective_coverage(capture, purity, self.counts)
        return value, (value + self.widening * (draws - value)).clip(0, 1)

    def _estimate(self, value: float, draws: np.ndarray, score: str) -> Estimate:
        bounds = RANGES.get(score, (0, 1))
        return Estimate(value, (value + self.widening * (draws - value)).clip(*bounds))


def _sampled(seed: int, n_runs: int) -> np.ndarray:
    """(DRAWS, n_runs). Sampling n - 1 runs undoes the narrowness of the bootstrap on few."""
    rng = np.random.default_rng(seed)
    spare = DRAWS if n_runs < 2 * MIN_RUNS else 10  # for the draws that hit one run every time
    counts = rng.multinomial(n_runs - 1, np.full(n_runs, 1 / n_runs), DRAWS + spare)
    with_a_pair = counts[counts.max(axis=1) < n_runs - 1]
    return with_a_pair[:DRAWS] * n_runs / (n_runs - 1)
