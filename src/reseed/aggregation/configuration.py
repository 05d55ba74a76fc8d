"""The replicates of one configuration, reduced to what the tables and pictures need."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from reseed import metrics
from reseed.aggregation.pairs import Pairs
from reseed.aggregation.trust import Trust
from reseed.lattice import Lattice
from reseed.tracking import StoredRun

ENOUGH_RUNS = 3


@dataclass(frozen=True)
class Representative:
    """The run that agrees best with the others: typical, and chosen without the labels."""

    run: StoredRun
    partition: np.ndarray
    exhibits: dict[str, np.ndarray]

    @property
    def lattice(self) -> Lattice | None:
        """The grid, if the run is a map."""
        if "u_matrix" not in self.exhibits:
            return None
        rows, columns = self.exhibits["u_matrix"].shape
        return Lattice(rows, columns, *map(bool, self.exhibits.get("lattice", ())))


@dataclass(eq=False)
class Configuration:
    """Runs that differ only in their seed. It keeps scores, not partitions, to stay small."""

    experiment: str
    sweep: str | None  # set only when sweeps are compared
    runs: list[StoredRun]
    sound: np.ndarray  # (n_runs,), false for a degenerate run
    pairs: Pairs  # of the sound runs
    representative: Representative
    capture: np.ndarray  # (n_runs, n_classes), as are the next three
    purity: np.ndarray
    coherence: np.ndarray  # NaN unless the runs are maps
    aspect_ratio: np.ndarray
    chance: np.ndarray  # (n_classes,), the coverage of shuffled labels
    held_out: tuple[np.ndarray, np.ndarray]  # capture and purity once more
    qualifier: str = ""  # what tells it from its namesakes in a study
    trust: Trust | None = None  # None if there is no other run to judge its clusters by
    resamples: "Configuration | None" = None  # the same settings on all the data, if they were run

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
        pairs = Pairs(partitions if sound.all() else partitions[sound])
        typical = _typical(runs, sound, pairs)
        shown = Representative(runs[typical], partitions[typical].copy(), exhibits(runs[typical]))

        n_classes = 0 if labels is None else labels.max() + 1
        scores = np.full((4, len(runs), n_classes), np.nan)
        capture, purity, coherence, aspect_ratio = scores
        chance, held_out = np.zeros(0), (capture, purity)
        if labels is not None:
            classes, lattice = metrics.Classes(labels), shown.lattice
            chance, held_out = classes.chance(partitions), classes.held_out(partitions)
            for index, partition in enumerate(partitions):
                scores[:2, index] = classes.scores(partition)[:2]
                if lattice:
                    # Its own: the shape of a grid that grows depends on the seed.
                    rows, columns = (int(runs[index].metrics[side]) for side in ("rows", "columns"))
                    if lattice.shape != (rows, columns):
                        lattice = replace(lattice, rows=rows, columns=columns)
                    dominant = classes.dominance(partition, lattice.n_nodes).dominant
                    scores[2:, index] = metrics.territories(dominant, n_classes, lattice)
        own = capture, purity, coherence, aspect_ratio, chance, held_out
        return cls(experiment, sweep, runs, sound, pairs, shown, *own)

    def judge(self, judges: "Configuration", partitions: np.ndarray) -> None:
        """Set `trust` from the runs of this or another configuration, and their partitions."""
        others = partitions[[run is not self.representative.run for run in judges.runs]]
        if len(others) and self.has_clusters:
            runs = f"{len(others):,} {'other ' * (judges is self)}run{'s' * (len(others) > 1)}"
            against = f"{runs} with {judges.resampling}" if judges.resampling else runs
            self.trust = Trust.of(self.representative.partition, others, against)

    @property
    def has_clusters(self) -> bool:
        return self.representative.run.metrics["clusters"] > 1

    @property
    def partition(self) -> np.ndarray:
        """Its clusters: those of the typical run, for every sample that any run saw."""
        return self.trust.partition if self.trust else self.representative.partition

    @cached_property
    def cluster_names(self) -> np.ndarray:
        """Numbers, unless the clusters were imported with names."""
        numbers = np.arange(self.representative.partition.max() + 1).astype(str)
        return self.representative.exhibits.get("cluster_names", numbers).astype(object)

    @property
    def resampling(self) -> str:
        return self.runs[0].identity.resampling

    @property
    def whole(self) -> "Configuration":
        return self.resamples or self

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
        main, _, others = self.config.partition(" ")
        return self.config if self.resampling.startswith(main) else others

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
        return _counts(self.runs)[1]

    @property
    def noise_share(self) -> float:
        return float(self.metric("noise_share").mean())

    @cached_property
    def coverage(self) -> np.ndarray:
        """(n_classes,)"""
        return metrics.effective_coverage(self.capture, self.purity)

    @cached_property
    def held_out_coverage(self) -> np.ndarray:
        return metrics.effective_coverage(*self.held_out)

    def metric(self, name: str) -> np.ndarray:
        """A logged metric for each run; NaN where a run has none."""
        return np.array([run.metrics.get(name, np.nan) for run in self.runs])

    def scores(self, name: str) -> np.ndarray:
        """`nmi` or `ari` of each pair of sound runs; any other metric of each sound run."""
        return (
            self.pairs.scores[name] if name in self.pairs.scores else self.metric(name)[self.sound]
        )


def hardest(configurations: list[Configuration]) -> Configuration:
    """Other samples test more than other features, and both more than other seeds.

    A test on very few runs says less than an easier one on enough of them.
    """

    def severity(c: Configuration) -> tuple[float, ...]:
        shares = (
            float(c.runs[0].params.get(key, 1)) for key in ("subsample", "subsample_features")
        )
        return -min(len(c.runs), ENOUGH_RUNS), *shares

    return min(configurations, key=severity)


def _counts(runs: list[StoredRun]) -> tuple[np.ndarray, int]:
    """Each run's capacity, or else its number of clusters; and the lower median of these."""
    counts = np.array([run.metrics.get("prototypes", run.metrics["clusters"]) for run in runs])
    return counts, round(np.quantile(counts, 0.5, method="lower"))


def _typical(runs: list[StoredRun], sound: np.ndarray, pairs: Pairs) -> int:
    """Of the runs with the median count, the sound one that agrees best with the others."""
    (counts, median), agreement = _counts(runs), np.full(len(runs), -1.0)
    agreement[sound] = pairs.mean_of_runs("nmi").round(9)
    return int(np.lexsort((-agreement, counts != median))[0])
