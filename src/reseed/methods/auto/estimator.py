"""`AutoCluster`: subsamples vote at several levels, and the level that they agree on stands."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.metrics import adjusted_rand_score, pairwise_distances_argmin

from reseed.geometry import CentredRows, Geometry
from reseed.methods.auto import borders, evidence, voting
from reseed.methods.auto.joining import Groups, pieces
from reseed.methods.auto.views import Projection, View
from reseed.methods.base import Clusterer, Seed
from reseed.methods.settings import require_count
from reseed.outputs import Output, Tree

SUBSAMPLE = 0.8
# The finest level only gives the tree its leaves, and the coarsest its trunk.
LEVELS = np.exp([0.75, 0.9, 1.05, 1.2, 1.35, 1.7])
FLAT_LEVELS = np.array([1.2, 1.4, 1.65, 1.9, 2.5])
PRICE_OF_DETAIL = 0.01  # the agreement, in ARI, that one finer level is worth
MOST_COPIES = 0.15  # of the samples: a commoner profile is a peak of discrete data


class AutoCluster(Clusterer):
    """Finds the clusters, their number and the rare groups, or says that there is only one.

    The neighbour graph of a subsample is cut into many small pieces, and neighbouring pieces are
    joined unless they are distinct. Subsamples vote, at several levels of strictness, and the
    level on which they agree best stands. If no cluster both recurs and lies apart from its
    neighbour, all samples form one cluster. Data of over 50 features is first reduced to the
    principal components that stand above its noise. Copies of a sample count once, unless
    one profile makes up much of the data.

    Parameters
    ----------
    n_subsamples : int, default=12
        The subsamples that vote. With more, two seeds agree better, and a fit takes longer.
    random_state : int, RandomState or None, default=None
        The seed. The same integer gives the same result every time, and None gives a new one.

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
        The cluster of each sample. The largest is 0, and each has at least five samples.
    n_clusters_ : int
        Their number.
    tree_ : reseed.outputs.Tree
        Broader types above the clusters and finer ones below, with the evidence for each cluster
        and each split. `tree_.cut(n)` gives the labels of `n` types.
    n_components_ : int
        The number of components, or of features, in which the samples were compared.
    n_features_in_ : int
        The number of features that `fit` saw.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if `X` had columns that are all named by strings.

    References
    ----------
    Traag, Waltman and van Eck (2019), "From Louvain to Leiden: guaranteeing well-connected
    communities". Gavish and Donoho (2014), "The Optimal Hard Threshold for Singular Values is
    4/√3". Fred and Jain (2005), "Combining Multiple Clusterings Using Evidence Accumulation".

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn.datasets import make_blobs
    >>> from reseed import AutoCluster
    >>> X, _ = make_blobs([300, 100, 8], n_features=10, random_state=0)
    >>> model = AutoCluster(random_state=0).fit(X)
    >>> np.bincount(model.labels_)
    array([300, 100,   8])
    """

    version = 1

    def __init__(self, *, n_subsamples: int = 12, random_state: Seed = None) -> None:
        self.n_subsamples = n_subsamples
        self.random_state = random_state

    def predict(self, X: ArrayLike) -> np.ndarray:
        """For each row of `X`, the cluster of the nearest sample that `fit` saw."""
        scores = self._project(self._new_rows(X))
        if self.n_clusters_ == 1:
            return np.zeros(len(scores), np.int32)
        return self.labels_[pairwise_distances_argmin(scores, self._scores)]

    def measurements(self) -> dict[str, float]:
        return {"components": self.n_components_}

    def outputs(self) -> tuple[Output, ...]:
        return (self.tree_,)

    def _check_settings(self, n_samples: int, n_features: int) -> None:
        require_count("n_subsamples", self.n_subsamples, 1000)

    def _fit(self, geometry: Geometry) -> None:
        distinct, of_sample, copies = np.unique(
            geometry.first_copies, return_inverse=True, return_counts=True
        )
        has_copies = len(distinct) < geometry.n_samples
        self._projection = Projection.of(geometry.take(distinct) if has_copies else geometry)
        self._scores, self.n_components_ = self._project(geometry.X), len(self._projection.axes)
        scores = self._scores[distinct]
        if len(distinct) > 1 and copies.max() > max(
            MOST_COPIES * len(of_sample), voting.LEAST_SIZE
        ):
            scores, of_sample = evidence.dithered(self._scores), np.arange(len(of_sample))
        if len(scores) < 2 * voting.LEAST_SIZE:
            tree = Tree.of_one_cluster(len(scores))
        else:
            tree = self._tree(self._projection.views(scores))
        self.tree_ = tree.of_samples(of_sample)
        self.labels_, self.n_clusters_ = self.tree_.labels, len(tree.jaccards)

    def _project(self, X: np.ndarray) -> np.ndarray:
        return CentredRows(X, self._projection.mean).times(self._projection.axes.T)

    def _tree(self, views: list[View]) -> Tree:
        seeds = self._rng().randint(2**31, size=self.n_subsamples).tolist()
        votes = np.stack([_vote(views[i % len(views)], seed) for i, seed in enumerate(seeds)], 1)
        found = {level: voting.consensus(votes[level]) for level in range(1, len(votes) - 1)}
        price = 0 if views[0].is_flat else PRICE_OF_DETAIL

        def merit(level: int) -> float:
            scores = (adjusted_rand_score(found[level], run) for run in votes[level])
            return (found[level].any() and np.mean([*scores])) - price * level

        level, points = max(found, key=merit), evidence.dithered(views[0].points)
        tree = evidence.tree(points, found[level], votes, level)
        is_real = evidence.shows_clusters(tree, is_flat=views[0].is_flat)
        return tree if is_real else tree.as_one_cluster()


def _vote(view: View, seed: int) -> np.ndarray:
    """(n_levels, n_samples): one subsample's clusters, which the other samples follow."""
    n_samples = len(view.points)
    rows = np.random.default_rng(seed).permutation(n_samples)[: round(SUBSAMPLE * n_samples)]
    graph, stand_ins = view.graph(rows)
    groups = Groups(view.points[rows], graph, pieces(graph, seed))
    measure, levels = (_gap, FLAT_LEVELS) if view.is_flat else (borders.separation, LEVELS)
    return np.array([*groups.ever_coarser(measure, levels.tolist())])[:, stand_ins]


def _gap(smaller: np.ndarray, larger: np.ndarray) -> float:
    """A straight valley counts for only so much, since a ring's pieces show them too."""
    return borders.dip(smaller, larger) + 0.6 * min(borders.border(smaller, larger).valley, 1.4)
