"""What a method yields besides its labels. Each is a few small arrays, which its run stores."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from typing import ClassVar

import numpy as np

from reseed.frozen import Frozen
from reseed.lattice import Lattice


@dataclass(frozen=True, eq=False)
class Output(Frozen):
    prefix: ClassVar[str] = ""  # of its arrays' names in the store


@dataclass(frozen=True, eq=False)
class Map(Output):
    """The labels are the nodes of a lattice."""

    u_matrix: np.ndarray  # (rows, columns)
    lattice: np.ndarray  # whether it is hexagonal, and whether it is a torus
    planes: np.ndarray = field(default_factory=lambda: np.zeros((0, 0, 0)))  # a map per feature
    plane_features: np.ndarray = field(default_factory=lambda: np.zeros(0, int))

    @property
    def grid(self) -> Lattice:
        rows, columns = self.u_matrix.shape
        return Lattice(rows, columns, *map(bool, self.lattice))


@dataclass(frozen=True, eq=False)
class Count(Output):
    """The number of clusters is an estimate, from these gaps for k = 1, 2, ..."""

    gaps: np.ndarray
    gap_thresholds: np.ndarray  # up to which a gap can be chance


@dataclass(frozen=True, eq=False)
class Tree(Output):
    """Broader types above the clusters and finer ones below, with the evidence for each.

    As in SciPy, the leaves are the first nodes, and split `i` is node `n_leaves + i`.
    """

    prefix = "tree_"

    leaves: np.ndarray  # (n_samples,): each one's finest type
    clusters: np.ndarray  # (n_leaves,): the cluster to which each belongs
    splits: np.ndarray  # (n_leaves - 1, 2): the two nodes under each, finest first
    split_recurrences: np.ndarray  # the share of the subsamples that part its sides too
    splits_apart: np.ndarray  # whether a valley parts its sides; else they grade into each other
    jaccards: np.ndarray  # (n_clusters,): mean Jaccard index with the subsamples, at its own level
    lie_apart: np.ndarray  # (n_clusters,): whether a valley parts it from its closest neighbour

    @classmethod
    def of_one_cluster(cls, n_samples: int) -> "Tree":
        leaves, splits, none = (
            np.zeros(n_samples, np.int32),
            np.zeros((0, 2), np.int32),
            np.zeros(0),
        )
        return cls(leaves, leaves[:1], splits, none, none > 0, np.ones(1), np.zeros(1, bool))

    @property
    def labels(self) -> np.ndarray:
        return self.clusters[self.leaves]

    @property
    def leaves_under(self) -> list[list[int]]:
        """Of each node."""
        return leaves_under(self.splits)

    def cut(self, n_types: int) -> np.ndarray:
        """Each sample's type, among this many or as many as there are leaves."""
        types, n_leaves = np.arange(len(self.clusters)), len(self.clusters)
        for leaves in self.leaves_under[n_leaves : max(2 * n_leaves - n_types, n_leaves)]:
            types[leaves] = min(leaves)
        return np.unique(types, return_inverse=True)[1][self.leaves]

    def of_samples(self, rows: np.ndarray) -> "Tree":
        """The clusters are numbered again, the largest first."""
        order = np.argsort(-np.bincount(self.labels[rows]), kind="stable")
        return replace(
            self,
            leaves=self.leaves[rows],
            clusters=order.argsort().astype(np.int32)[self.clusters],
            jaccards=self.jaccards[order],
            lie_apart=self.lie_apart[order],
        )


def leaves_under(splits: np.ndarray) -> list[list[int]]:
    found = [[leaf] for leaf in range(len(splits) + 1)]
    for a, b in splits:
        found.append(found[a] + found[b])
    return found


@dataclass(frozen=True, eq=False)
class Growth(Output):
    """A network at some of its epochs, in the plane. The frames' arrays are joined end to end."""

    prefix = "growth_"

    samples: np.ndarray  # (n_samples, 2), of a few thousand at most
    epochs: np.ndarray  # (n_frames,)
    sizes: np.ndarray  # (2, n_frames): the neurons and the edges of each
    neurons: np.ndarray
    parts: np.ndarray  # each neuron's sub-network
    edges: np.ndarray
    counts: np.ndarray  # (n_epochs, 2): neurons and sub-networks


@dataclass(frozen=True, eq=False)
class Chain(Output):
    """The steps from each neuron of a chain to the next."""

    prefix = "chain_"

    distances: np.ndarray
    borders: np.ndarray  # whether the step enters another sub-chain


@dataclass(frozen=True, eq=False)
class ClusterNames(Output):
    """Of clusters that were made elsewhere."""

    cluster_names: np.ndarray


def to_arrays(outputs: Iterable[Output]) -> dict[str, np.ndarray]:
    return {own.prefix + name: array for own in outputs for name, array in vars(own).items()}


def from_arrays(arrays: Mapping[str, np.ndarray]) -> tuple[Output, ...]:
    found = []
    for kind in Output.__subclasses__():
        stored = {own.name: kind.prefix + own.name for own in fields(kind)}
        if present := {name: arrays[key] for name, key in stored.items() if key in arrays}:
            found.append(kind(**present))
    return tuple(found)
