"""Consensus clustering over k = 2, 3, ..., beside that of data without subtypes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from reseed.frozen import Frozen
from reseed.result.configuration import Configuration

NULLS = 39  # so that a cohort without subtypes beats them all once in 40 times
CDF_POINTS = np.linspace(0, 1, 51)


@dataclass(frozen=True, eq=False)
class Curves(Frozen):
    """What sums up a consensus matrix. For the nulls, each has a first axis with one per null."""

    pac: np.ndarray
    cdf: np.ndarray  # the share of the pairs whose consensus is at most each of CDF_POINTS
    area: np.ndarray  # under the CDF
    delta_area: np.ndarray  # its relative gain over the k before; at k = 2, the area itself
    smallest: np.ndarray  # the median over the runs of the size of their smallest cluster


@dataclass(frozen=True, eq=False)
class ConsensusAtK(Frozen):
    configuration: Configuration
    samples: np.ndarray  # all, or some hundreds, in the order in which the matrix shows them
    votes: np.ndarray  # (n_runs, len(samples))
    observed: Curves
    null: Curves | None
    stability: float = np.nan  # the log of how many times lower the PAC is than the nulls'
    p: float = np.nan  # allowing for all the methods and k of the study

    @property
    def k(self) -> int:
        return self.configuration.prototypes

    @property
    def beats_null(self) -> bool:
        return self.p <= 1 / (NULLS + 1)


@dataclass(frozen=True, eq=False)
class Subtypes(Frozen):
    series: Mapping[str, Sequence[ConsensusAtK]]  # each method's, by rising k
    best: ConsensusAtK | None  # of those that beat the null
    why_untested: str  # empty if there is a null

    @property
    def levels(self) -> list[ConsensusAtK]:
        return [level for own in self.series.values() for level in own]
