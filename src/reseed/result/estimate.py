"""A mean over runs, with its uncertainty."""

from dataclasses import dataclass

import numpy as np

from reseed.frozen import Frozen

MIN_RUNS = 5  # fewer give no interval
TAILS = (0.025, 0.975)


@dataclass(frozen=True, eq=False)
class Estimate(Frozen):
    value: float
    draws: np.ndarray  # its values on bootstrapped runs; NaN if there are too few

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
