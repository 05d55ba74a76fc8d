"""The replicates of one configuration, reduced to what the tables and pictures need."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reseed import metrics
from reseed.lattice import Lattice
from reseed.tracking import StoredRun


@dataclass(frozen=True)
class Representative:
    """The run that agrees best with the others: typical, and chosen without the labels."""

    run: StoredRun
    partition: np.ndarray
    exhibits: dict[str, np.ndarray]

    @property
    def lattice(self) -> Lattice | None:
        """The grid, if the run is a map."""
        return Lattice(*self.exhibits["u_matrix"].shape) if "u_matrix" in self.exhibits else None


@dataclass(eq=False)
class Configuration:
    """Runs that differ only in their seed. It keeps scores, not partitions, to stay small."""

    experiment: str
    sweep: str | None  # set only when sweeps are compared
    runs: list[StoredRun]
    sound: np.ndarray  # (n_runs,), false for a degenerate run
    pairs: metrics.Agreement[np.ndarray]  # (n_sound, n_sound) each
    representative: Representative
    capture: np.ndarray  # (n_runs, n_classes), as are the next three
    purity: np.ndarray
    coherence: np.ndarray  # NaN unless the runs are maps
    aspect_ratio: np.ndarray
    chance: np.ndarray  # (n_classes,), the coverage of shuffled labels
    qualifier: str = ""  # what tells it from its namesakes in a study

    @classmethod
    def of(
        cls,
        experiment: str,
        sweep: str | None,
        runs: list[StoredRun],
        partitions: np.ndarray,
        labels: np.ndarray | None,
        exhibits: Callable[[StoredRun], dict[str, np.ndarray]],
    ) -> "Configuration":
        sound = np.array([not metrics.is_degenerate(partition) for partition in partitions])
        pairs, typical = metrics.Agreement(np.empty((0, 0)), np.empty((0, 0))), 0
        if sound.any():
            pairs = metrics.pairwise_agreement(partitions[sound])
            typical = np.flatnonzero(sound)[pairs.nmi.sum(axis=1).argmax()]
        shown = Representative(runs[typical], partitions[typical].copy(), exhibits(runs[typical]))

        n_classes = 0 if labels is None else labels.max() + 1
        scores = np.full((4, len(runs), n_classes), np.nan)
        chance = np.zeros(0)
        if labels is not None:
            chance = metrics.chance_coverage(labels, partitions)
            for index, partition in enumerate(partitions):
                scores[:2, index] = metrics.class_scores(labels, partition)[:2]
                if shown.lattice:
                    # Its own: the shape of a grid that grows depends on the seed.
                    sides = (int(runs[index].metrics[side]) for side in ("rows", "columns"))
                    scores[2:, index] = metrics.territories(labels, partition, Lattice(*sides))
        capture, purity, territory = scores[0], scores[1], (scores[2], scores[3])
        return cls(
            experiment, sweep, runs, sound, pairs, shown, capture, purity, *territory, chance
        )

    @property
    def method(self) -> str:
        return self.runs[0].identity.method

    @property
    def config(self) -> str:
        return self.runs[0].identity.config

    @property
    def title(self) -> str:
        """Unique within a study."""
        return self.runs[0].identity.configuration + self.qualifier

    @property
    def variant(self) -> str:
        """Its settings other than the main one, such as `n_init=10`; empty at the defaults."""
        return self.config.partition(" ")[2]

    @property
    def series(self) -> str:
        """The title without the main setting: what one curve against capacity shares."""
        return f"{self.method} {self.variant}".strip() + self.qualifier

    @property
    def deterministic(self) -> bool:
        return self.runs[0].identity.seed is None

    @property
    def scattered(self) -> bool:
        return self.runs[0].identity.scattered

    @property
    def is_map(self) -> bool:
        return self.representative.lattice is not None

    @property
    def has_fixed_capacity(self) -> bool:
        return "prototypes" in self.runs[0].metrics

    @cached_property
    def prototypes(self) -> int:
        """The capacity that was set, or else the median number of clusters found."""
        return round(
            np.median(self.metric("prototypes" if self.has_fixed_capacity else "clusters"))
        )

    @property
    def noise_share(self) -> float:
        return float(self.metric("noise_share").mean())

    @cached_property
    def coverage(self) -> np.ndarray:
        """(n_classes,)"""
        return metrics.effective_coverage(self.capture, self.purity)

    def metric(self, name: str) -> np.ndarray:
        """A logged metric for each run; NaN where a run has none."""
        return np.array([run.metrics.get(name, np.nan) for run in self.runs])

    def scores(self, name: str) -> np.ndarray:
        """`nmi` or `ari` of each pair of sound runs; any other metric of each sound run."""
        if name not in self.pairs._fields:
            return self.metric(name)[self.sound]
        matrix = getattr(self.pairs, name)
        return matrix[np.triu_indices(len(matrix), 1)]
