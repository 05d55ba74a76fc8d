"""The one clustering that a study gives, and how far it can be trusted."""

from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from reseed.frozen import Frozen
from reseed.metrics import STABLE
from reseed.outputs import Tree
from reseed.result.configuration import Configuration

SMALL = 0.05  # the most of the samples that a rare group has
RELIABLE, PARTLY_RELIABLE = 0.8, 0.4  # shares of the samples that are in stable clusters


class Basis(Enum):
    FOUND = auto()  # by a method that can also say "one"
    BEATS_NULL = auto()
    NO_BETTER_THAN_NULL = auto()
    AGREED = auto()  # several methods find its number by themselves
    MOST_REPRODUCIBLE = auto()


class Verdict(Enum):
    NO_CLUSTERS = auto()
    RELIABLE = auto()
    PARTLY_RELIABLE = auto()
    UNRELIABLE = auto()
    UNTESTED = auto()


@dataclass(frozen=True, eq=False)
class Answer(Frozen):
    configuration: Configuration
    basis: Basis

    @property
    def tree(self) -> Tree | None:
        return self.configuration.typical.output(Tree)

    @property
    def sizes(self) -> np.ndarray:
        """By cluster. A map has empty ones."""
        partition = self.configuration.partition
        return np.bincount(partition[partition >= 0])

    @property
    def n_clusters(self) -> int:
        return int(np.count_nonzero(self.sizes))

    @property
    def jaccards(self) -> np.ndarray | None:
        """Against the study's other runs, or else against the subsamples within the fit."""
        if trust := self.configuration.trust:
            return trust.jaccard[: len(self.sizes)]
        return self.tree.jaccards if self.tree else None

    @property
    def are_stable(self) -> np.ndarray:
        return np.zeros(len(self.sizes), bool) if self.jaccards is None else self.jaccards >= STABLE

    @property
    def share_in_stable(self) -> float:
        return float(self.sizes[self.are_stable].sum() / len(self.configuration.partition))

    @property
    def verdict(self) -> Verdict:
        if self.n_clusters < 2:
            return Verdict.NO_CLUSTERS
        if self.jaccards is None:
            return Verdict.UNTESTED
        trust = self.configuration.trust
        is_refuted = self.basis is Basis.NO_BETTER_THAN_NULL or (trust and trust.is_refuted)
        if is_refuted or self.share_in_stable < PARTLY_RELIABLE:
            return Verdict.UNRELIABLE
        return Verdict.RELIABLE if self.share_in_stable >= RELIABLE else Verdict.PARTLY_RELIABLE
