"""What speaks for each cluster and each split: that it recurs, and that its sides lie apart."""

from functools import cache

import numpy as np
from scipy.cluster.hierarchy import linkage
from scipy.spatial.distance import cdist, squareform
from sklearn.metrics.cluster import contingency_matrix

from reseed.methods.auto import voting
from reseed.methods.auto.borders import FOLDS, border, dip
from reseed.methods.auto.views import MOST_FLAT
from reseed.metrics import recurrence
from reseed.outputs import Tree, leaves_under

VALLEYS = ((1, 0.25), (1.2, 0.4), (3.5, 0.6))  # evidence and floor: the shallower, the more
LEAST_DIP = 1.8  # above what the smallest disc can give by being empty
FINE = 1  # the finest level whose clusters can stand
KEPT_APART = 0.8  # the share of each side that a run must keep from the other


class Neighbourhood:
    """Which clusters are neighbours, and whether they lie apart or grade into each other."""

    def __init__(self, points: np.ndarray, labels: np.ndarray, votes: np.ndarray) -> None:
        """`votes` are of coarse clusterings, which show what joins what."""
        order = np.random.default_rng(0).permutation(len(labels))
        self.points, self.labels = points[order], labels[order]
        means = voting.averaging(labels).T
        centres, company = means @ points, means @ voting.ballots(votes)
        together = (company @ company.T).toarray() / len(votes)
        distances = cdist(centres, centres)
        self.remoteness = 1 - together + 0.1 * distances / (distances.max() or 1)
        np.fill_diagonal(self.remoteness, np.inf)
        self.have_valley = cache(self._have_valley)

    def split_has_valley(self, clusters: list[int], others: list[int]) -> bool:
        """Judged where the two sets come closest."""
        between = self.remoteness[np.ix_(clusters, others)]
        a, b = np.unravel_index(between.argmin(), between.shape)
        return self.have_valley(*sorted([(clusters[a],), (others[b],)]))

    def stand_alone(self) -> np.ndarray:
        """Each is held against the closest that is not much smaller, such as its own fringe."""
        sizes, found = np.bincount(self.labels), []
        for own, size in enumerate(sizes):
            others = np.delete(np.arange(len(sizes)), own)
            peers = others[sizes[others] >= min(size / 3, sizes[others].max(initial=0))]
            found.append(len(peers) > 0 and self._has_valley_to_peers(own, peers))
        return np.array(found)

    def _has_valley_to_peers(self, own: int, peers: np.ndarray) -> bool:
        """Smaller clusters go with the closest of these, since one may fill the valley."""
        hosts = np.r_[own, peers]
        host = hosts[self.remoteness[:, hosts].argmin(axis=1)]
        host[hosts] = hosts
        closest = peers[self.remoteness[own, peers].argmin()]
        return self.have_valley(*sorted(tuple(np.flatnonzero(host == a)) for a in (own, closest)))

    def _have_valley(self, *sets: tuple[int, ...]) -> bool:
        sides = (self.points[np.isin(self.labels, clusters)] for clusters in sets)
        smaller, larger = sorted(sides, key=len)
        if len(smaller) < FOLDS:
            return False
        own = border(smaller, larger)
        if smaller.shape[1] <= MOST_FLAT and dip(smaller, larger) >= LEAST_DIP:
            return True
        return any(own.valley >= least and own.floor <= most for least, most in VALLEYS)


def jaccards(labels: np.ndarray, votes: np.ndarray) -> np.ndarray:
    """Each cluster's mean Jaccard index with its best match in each run."""
    return recurrence(labels, votes).jaccard.mean(axis=0)


def tree(points: np.ndarray, labels: np.ndarray, votes: np.ndarray, level: int) -> Tree:
    """`votes` is (n_levels, n_runs, n_samples), finest first, and `labels` came from `level`."""
    leaves, every_vote = labels.copy(), votes.reshape(-1, len(labels))
    for cluster in range(labels.max() + 1):
        inside = labels == cluster
        leaves[inside] = leaves.max() + 1 + voting.consensus(votes[0][:, inside])
    leaves = voting.by_size(leaves)
    cluster_of = labels[np.unique(leaves, return_index=True)[1]]
    near, clusters = (Neighbourhood(points, own, every_vote) for own in (leaves, labels))
    # The leaves of one cluster join before any two clusters do.
    distances = squareform(near.remoteness + 2 * (cluster_of[:, None] != cluster_of), checks=False)
    merges = linkage(distances, "average") if len(distances) else np.zeros((0, 2))
    children = merges[:, :2].astype(np.int32)

    below = leaves_under(children)
    recurrences, apart = [], []
    tables = {at: [contingency_matrix(leaves, run) for run in votes[at]] for at in {0, FINE, level}}
    for a, b in children:
        is_above = np.ptp(cluster_of[below[a] + below[b]]) > 0
        parted = (
            np.mean([_parts(own[below[a]], own[below[b]]) for own in tables[at]])
            for at in ({FINE, level} if is_above else {0})
        )
        recurrences.append(max(parted))
        if is_above:
            sides = (np.unique(cluster_of[below[node]]).tolist() for node in (a, b))
            apart.append(clusters.split_has_valley(*sides))
        else:
            apart.append(near.split_has_valley(below[a], below[b]))
    return Tree(
        leaves,
        cluster_of,
        children,
        np.array(recurrences),
        np.array(apart, bool),
        np.maximum(jaccards(labels, votes[level]), jaccards(labels, votes[FINE])),
        clusters.stand_alone(),
    )


def _parts(a: np.ndarray, b: np.ndarray) -> bool:
    """Whether a run keeps two sets of leaves apart, given their samples in each of its clusters."""
    a, b = a.sum(axis=0) / a.sum(), b.sum(axis=0) / b.sum()
    return bool(min(a[a > b].sum(), b[b > a].sum()) >= KEPT_APART)
