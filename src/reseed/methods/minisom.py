"""The reference library for the online map."""

import minisom
import numpy as np

from reseed.errors import DoesNotFit, ReseedError
from reseed.geometry import Geometry
from reseed.geometry.codebooks import Codebook, RowCodebook
from reseed.lattice import Lattice
from reseed.methods.som import SOM

__all__ = ["MiniSom"]


class MiniSom(SOM):
    """The online self-organizing map, started and trained by the MiniSom library itself.

    It takes the settings of `SOM`, and serves as the reference for that faster estimator.

    Parameters
    ----------
    grid : int, str or (int, int), default=20
        The size of the map. `20` means 20 x 20 nodes, and `"12x8"` or `(12, 8)` means 12 rows of 8.
    lattice : {"rectangular", "hexagonal"}, default="rectangular"
        How the nodes are laid out. A node touches eight others in the first, and six in the second.
    toroidal : bool, default=False
        It must be False, because MiniSom has no torus.
    steps : int or None, default=None
        How many samples are shown to the map. None means 20,000, or each sample once if there are
        more.
    sigma : float or None, default=None
        The first width of the Gaussian neighbourhood kernel, in nodes. None means half the longer
        side, or a quarter on a torus. A smaller width follows the data more closely and keeps less
        order.
    learning_rate : float, default=0.5
        How far the first sample moves its best matching unit, from above 0 to 1. During training,
        the rate and the width both fall to a third.
    random_state : int, RandomState or None, default=None
        The seed. The same integer gives the same result every time, and None gives a new one.

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
        Each sample's best matching unit. The node in row i and column j is `i * columns + j`.
    cluster_centers_ : ndarray of shape (n_nodes, n_features)
        The prototype of each node.
    lattice_ : Lattice
        The rows and columns of the map, and which nodes touch.
    quantization_error_ : float
        The mean distance from a sample to its best matching unit.
    topographic_error_ : float
        The share of the samples whose two nearest nodes do not touch.
    u_matrix_ : ndarray of shape (rows, columns)
        The mean distance from each node's prototype to those of its neighbours.
    n_features_in_ : int
        The number of features that `fit` saw.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if `X` had columns that are all named by strings.

    References
    ----------
    Vettigli (2018), "MiniSom: minimalistic and NumPy-based implementation of the Self Organizing
    Map".

    Examples
    --------
    >>> from sklearn.datasets import make_blobs
    >>> from reseed import MiniSom
    >>> X, _ = make_blobs(300, centers=[[0, 0], [20, 0], [0, 20]], random_state=0)
    >>> model = MiniSom("4x3", steps=600, random_state=0).fit(X)
    >>> model.cluster_centers_.shape
    (12, 2)
    """

    version = 1

    def _check_settings(self, n_samples: int, n_features: int) -> None:
        super()._check_settings(n_samples, n_features)
        if self._lattice().toroidal:
            raise ReseedError("MiniSom has no torus. Use SOM (in a study, method=som).")
        if min(n_samples, n_features) < 2:
            raise DoesNotFit(
                f"MiniSom needs two samples and two features, and the data has {n_samples} "
                f"sample(s) and {n_features} feature(s).",
                "Use SOM (in a study, method=som).",
            )

    def _train(self, geometry: Geometry, lattice: Lattice) -> Codebook:
        X, seed = geometry.X.astype(np.float64, copy=False), self._integer_seed()
        model = minisom.MiniSom(
            *lattice.shape,
            geometry.n_features,
            sigma=self._first_sigma(),
            learning_rate=self.learning_rate,
            topology=self.lattice,
            random_seed=seed,
        )
        model.pca_weights_init(X)
        steps = self._n_steps(len(X))
        if steps < len(X):  # MiniSom alone would never see the rows past its step count
            order = self._order(len(X), geometry.n_features, np.random.RandomState(seed))
            model.train(X[order], steps)
        else:
            model.train(X, steps, random_order=True)
        weights = model.get_weights().reshape(lattice.n_nodes, -1)
        return RowCodebook(geometry, weights - geometry.centred.mean)

    def _flops_per_cell(self, n_samples: int) -> float:
        return 0
