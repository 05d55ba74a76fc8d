"""The replicates of one configuration, reduced to what the tables need."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reseed import metrics
from reseed.tracking import StoredRun


@dataclass(eq=False)
class Configuration:
    """Runs that differ only in their seed. It keeps scores, not partitions, to stay small."""

    experiment: str
    sweep: str | None  # set only when sweeps are compared
    title: str  # unique within a study
    runs: list[StoredRun]
    sound: np.ndarray  # (n_runs,), false for a degenerate run
    pairs: metrics.Agreement[np.ndarray]  # (n_sound, n_sound) each
    capture: np.ndarray  # (n_runs, n_classes)
    purity: np.ndarray  # (n_runs, n_classes)

    @classmethod
    def of(
        cls,
        experiment: str,
        sweep: str | None,
        runs: list[StoredRun],
        partitions: np.ndarray,
        labels: np.ndarray | None,
    ) -> "Configuration":
        sound = np.array([not metrics.is_degenerate(partition) for partition in partitions])
        pairs = metrics.Agreement(np.empty((0, 0)), np.empty((0, 0)))
        if sound.any():
            pairs = metrics.pairwise_agreement(partitions[sound])
        capture = purity = np.empty((len(runs), 0))
        if labels is not None:
            scores = [metrics.class_scores(labels, partition) for partition in partitions]
            capture = np.stack([score.capture for score in scores])
            purity = np.stack([score.purity for score in scores])
        title = f"{runs[0].identity.method} {runs[0].identity.config}".strip()
        return cls(experiment, sweep, title, runs, sound, pairs, capture, purity)

    @property
    def method(self) -> str:
        return self.runs[0].identity.method

    @property
    def config(self) -> str:
        return self.runs[0].identity.config

    @property
    def deterministic(self) -> bool:
        return self.runs[0].identity.seed is None

    @property
    def scattered(self) -> bool:
        return self.runs[0].identity.scattered

    @cached_property
    def prototypes(self) -> int:
        """The capacity that was set, or else the median number of clusters found."""
        fixed = self.runs[0].metrics.get("prototypes")
        return round(fixed or float(np.median(self.metric("clusters"))))

    @cached_property
    def coverage(self) -> np.ndarray:
        return metrics.effective_coverage(self.capture, self.purity)

    def metric(self, name: str) -> np.ndarray:
        """A logged metric for each run; NaN where a run has none."""
        return np.array([run.metrics.get(name, np.nan) for run in self.runs])

    def pairwise(self, score: str) -> np.ndarray:
        """`nmi` or `ari` for each pair of sound runs."""
        matrix = getattr(self.pairs, score)
        return matrix[np.triu_indices(len(matrix), 1)]
