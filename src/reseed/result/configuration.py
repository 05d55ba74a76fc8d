"""The replicates of one configuration, reduced to what the tables and pictures need."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from scipy.sparse import csr_array

from reseed.frozen import Frozen
from reseed.outputs import ClusterNames, Map, Output
from reseed.records import DataRecord, RunIdentity, StoredRun
from reseed.result.estimate import Estimate

PAIRWISE = ("nmi", "ari")
MAP_MEASURES = ("quantization_error", "topographic_error", "weighted_purity", "occupancy")

Kind = TypeVar("Kind", bound=Output)


@dataclass(frozen=True, eq=False)
class TypicalRun(Frozen):
    """The run that agrees best with the others. Labels have no part in choosing it."""

    run: StoredRun
    partition: np.ndarray
    outputs: Sequence[Output]

    def output(self, kind: type[Kind]) -> Kind | None:
        return next((own for own in self.outputs if isinstance(own, kind)), None)


@dataclass(frozen=True, eq=False)
class Pairs(Frozen):
    """The pairs of non-degenerate runs that are compared."""

    n_runs: int
    runs: np.ndarray  # (n_pairs, 2)
    scores: Mapping[str, np.ndarray]  # each of PAIRWISE

    def mean(self, score: str, counts: np.ndarray) -> np.ndarray:
        """For each row of `counts`, which says how often each run was sampled.

        A run sampled twice is not paired with itself, which would count as perfect agreement.
        """

        def total(values: np.ndarray) -> np.ndarray:
            matrix = csr_array((values, tuple(self.runs.T)), (self.n_runs,) * 2)
            return np.einsum("ij,ij->i", counts @ matrix, counts)

        return total(self.scores[score]) / total(np.ones(len(self.runs)))


@dataclass(frozen=True, eq=False)
class Trust(Frozen):
    """Which clusters and samples of the typical run come back in other runs."""

    n_judges: int  # those runs
    degenerate: np.ndarray  # whether each other run has no clusters, be it a judge or not
    subsampling: str  # theirs
    are_replicates: bool  # of the typical run
    partition: np.ndarray  # the typical run's, with the consensus for samples that it left out
    consensus: np.ndarray
    consistency: np.ndarray  # (n_samples,)
    sizes: np.ndarray  # (n_clusters,), as are the next three
    jaccard: np.ndarray  # over the runs that saw some of the cluster
    recovered: np.ndarray  # the share of those runs that have nearly the same cluster
    mean_consistency: np.ndarray
    votes: np.ndarray  # (n_runs, n_paired): the clusters of some samples, in the consensus's order

    @property
    def is_refuted(self) -> bool:
        return bool(self.degenerate.mean() > 0.5)

    @property
    def against(self) -> str:
        runs = f"{self.n_judges:,} {'other ' * self.are_replicates}run{'s' * (self.n_judges > 1)}"
        return f"{runs} with {self.subsampling}" if self.subsampling else runs


@dataclass(frozen=True, eq=False)
class Recovery(Frozen):
    """How far the runs give each class clusters of its own. Without labels it has no classes."""

    capture: np.ndarray  # (n_runs, n_classes), as are the next three
    purity: np.ndarray
    coherence: np.ndarray  # NaN unless the runs are maps
    aspect_ratio: np.ndarray
    coverage: np.ndarray  # (n_classes,), as are the next two
    held_out: np.ndarray
    chance: np.ndarray
    intervals: np.ndarray  # (n_classes, 2), of the coverage


@dataclass(frozen=True, eq=False, repr=False)
class Configuration(Frozen):
    """Runs that differ only in their seed. It keeps scores, not partitions, to stay small."""

    experiment: str
    sweep: str | None  # set only when sweeps are compared
    data: DataRecord  # its own representation
    steps: str  # preprocessing that others do not share, such as data.log=true; a version's date
    qualifier: str  # whatever else tells it from its namesakes
    runs: Sequence[StoredRun]
    degenerate: np.ndarray  # (n_runs,): whether a run has fewer than two clusters
    metrics: Mapping[str, np.ndarray]  # (n_runs,), against today's labels; NaN where a run has none
    estimates: Mapping[str, Estimate]
    prototypes: int  # the capacity that was set, or else the median number of clusters found
    pairs: Pairs
    typical: TypicalRun
    trust: Trust | None  # None if there is no other run to judge its clusters by
    recovery: Recovery
    territories: np.ndarray  # each node's class or -1; without labels, its basin of the U-matrix
    subsamples: "Configuration | None"  # the same settings on all the data, if they were run

    def __repr__(self) -> str:
        return f"<Configuration {self.title}>"

    @property
    def identity(self) -> RunIdentity:
        return self.runs[0].identity

    @property
    def method(self) -> str:
        return self.identity.method

    @property
    def config(self) -> str:
        return f"{self.identity.config} {self.steps}".strip()

    @property
    def title(self) -> str:
        """Unique within a study."""
        return f"{self.method} {self.config}".strip() + self.qualifier

    @property
    def variant(self) -> str:
        """Its settings other than the main one, such as `n_init=10`; empty at the defaults."""
        own = self.identity
        main, _, others = own.config.partition(" ")
        return own.config if own.subsampling.startswith(main) else others

    @property
    def context(self) -> str:
        """The end of its title. Those that share it differ only in their methods' settings."""
        return f" {self.steps}".rstrip() + self.qualifier

    @property
    def series(self) -> str:
        """The title without the main setting: what one curve against capacity shares."""
        return f"{self.method} {self.variant}".strip() + self.context

    @property
    def whole(self) -> "Configuration":
        return self.subsamples or self

    @property
    def deterministic(self) -> bool:
        return self.identity.seed is None

    @property
    def is_map(self) -> bool:
        return self.typical.output(Map) is not None

    @property
    def has_clusters(self) -> bool:
        return self.typical.run.metrics["clusters"] > 1

    @property
    def has_fixed_capacity(self) -> bool:
        return "prototypes" in self.metrics

    @property
    def finds_its_count(self) -> bool:
        return not (self.has_fixed_capacity or self.is_map or "k" in self.runs[0].params)

    @property
    def noise_share(self) -> float:
        return float(self.metrics["noise_share"].mean())

    @property
    def partition(self) -> np.ndarray:
        """Its clusters: those of the typical run, for every sample that any run saw."""
        return (self.trust or self.typical).partition

    @property
    def cluster_names(self) -> np.ndarray:
        """Numbers, unless the clusters were imported with names."""
        given = self.typical.output(ClusterNames)
        names = given.cluster_names if given else np.arange(self.typical.partition.max() + 1)
        return names.astype(str).astype(object)

    def metric(self, name: str) -> np.ndarray:
        return self.metrics.get(name, np.full(len(self.runs), np.nan))

    def scores(self, name: str) -> np.ndarray:
        """`nmi` or `ari` of each pair of non-degenerate runs; any other metric of each of them."""
        return self.pairs.scores[name] if name in PAIRWISE else self.metric(name)[~self.degenerate]
