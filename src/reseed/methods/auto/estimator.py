"""`AutoCluster`: subsamples vote at several levels, and the best supported level stands."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.metrics import pairwise_distances_argmin

from reseed.geometry import Geometry
from reseed.methods.auto import voting
from reseed.methods.auto.poll import Poll
from reseed.methods.auto.projection import VERSION, Projection
from reseed.methods.base import Clusterer, Seed
from reseed.methods.settings import require_count
from reseed.outputs import Output, Tree

MANY_SAMPLES, TWO_CLUSTERS = 3_000, 2 * voting.LEAST_SIZE
MOST_COPIES = 0.15  # of the samples: a commoner profile is a peak of discrete data


class AutoCluster(Clusterer):
    """Finds the clusters, their number and the rare groups, or says that there is only one.

    The neighbour graph of a subsample is cut into many small pieces, and neighbouring pieces are
    joined unless they are distinct. Subsamples vote, at several levels of strictness, and the
    level stands whose clusters recur best and explain most. If its clusters recur no better than
    the corners of one cloud do, all samples form one cluster. Rare groups are kept either way.
    Data of over 50 features is first reduced to the principal components that stand above its
    noise. Copies of a sample count once, unless one profile makes up over 15% of the data, or
    there are under ten profiles.

    Parameters
    ----------
    n_subsamples : int or None, default=None
        The subsamples that vote. With more, two seeds agree better, and a fit takes longer. None
        means 24, or 12 above 3,000 samples, where they differ less.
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

    version = VERSION

    def __init__(self, *, n_subsamples: int | None = None, random_state: Seed = None) -> None:
        self.n_subsamples = n_subsamples
        self.random_state = random_state

    def predict(self, X: ArrayLike) -> np.ndarray:
        """For each row of `X`, the cluster of the nearest sample that `fit` saw."""
        rows = self._new_rows(X)
        if self.n_clusters_ == 1:
            return np.zeros(len(rows), np.int32)
        return self.labels_[pairwise_distances_argmin(self._projection(rows), self._scores)]

    def measurements(self) -> dict[str, float]:
        return {"components": self.n_components_}

    def outputs(self) -> tuple[Output, ...]:
        return (self.tree_,)

    def _check_settings(self, n_samples: int, n_features: int) -> None:
        if self.n_subsamples is not None:
            require_count("n_subsamples", self.n_subsamples, 1000)

    def _fit(self, geometry: Geometry) -> None:
        first, n_samples = geometry.first_copies, geometry.n_samples
        distinct, copies = np.unique(first, return_counts=True)
        has_copies = len(distinct) < n_samples
        self._projection = Projection.of(geometry.take(distinct) if has_copies else geometry)
        self._scores = self._projection(geometry.X)
        self.n_components_ = self._scores.shape[1]
        most_copies = max(MOST_COPIES * n_samples, voting.LEAST_SIZE)
        is_discrete = len(distinct) < TWO_CLUSTERS or copies.max() > most_copies
        rows = np.arange(n_samples) if is_discrete else distinct
        stand_ins = np.searchsorted(rows, first)
        if len(distinct) == 1 or len(rows) < TWO_CLUSTERS:
            tree = Tree.of_one_cluster(len(rows))
        else:
            count = self.n_subsamples or (12 if len(rows) > MANY_SAMPLES else 24)
            seeds = self._rng().randint(2**31, size=count).tolist()
            poll = Poll(self._scores[rows], self._projection.n_signal, seeds, stand_ins[rows])
            tree = poll.tree()
        self.tree_ = tree.of_samples(stand_ins)
        self.labels_, self.n_clusters_ = self.tree_.labels, len(tree.jaccards)
