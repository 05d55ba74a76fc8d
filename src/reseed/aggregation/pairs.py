"""The pairs of a configuration's runs that are compared."""

import numpy as np
from scipy.sparse import csr_array

from reseed import metrics

ALL_PAIRED = 200
PARTNERS = 20


class Pairs:
    """All of them, unless the runs are many. Then each has a few partners, round a ring.

    The error of a mean over pairs comes from the runs, so more pairs of the same runs add little.
    """

    def __init__(self, partitions: np.ndarray) -> None:
        self.n_runs = n = len(partitions)
        first, second = np.triu_indices(n if n <= ALL_PAIRED else 0, 1)
        if n > ALL_PAIRED:
            first, step = np.divmod(np.arange(n * PARTNERS), PARTNERS)
            second = (first + step + 1) % n
        self.runs = np.column_stack([first, second])
        self.scores = {"nmi": np.zeros(0), "ari": np.zeros(0)}
        if n > 1:
            self.scores = metrics.agreement_of_pairs(partitions, self.runs)._asdict()

    def mean(self, score: str, counts: np.ndarray) -> np.ndarray:
        """For each row of `counts`, which says how often each run was drawn.

        A run drawn twice is not paired with itself, which would count as perfect agreement.
        """

        def total(values: np.ndarray) -> np.ndarray:
            matrix = csr_array((values, tuple(self.runs.T)), (self.n_runs,) * 2)
            return np.einsum("ij,ij->i", counts @ matrix, counts)

        return total(self.scores[score]) / total(np.ones(len(self.runs)))

    def mean_of_runs(self, score: str) -> np.ndarray:
        """(n_runs,): each one's mean with its partners."""
        totals = np.bincount(self.runs.ravel(), self.scores[score].repeat(2), self.n_runs)
        return totals / max(2 * len(self.runs) / max(self.n_runs, 1), 1)
