"""The Gaussian mixture with diagonal covariances."""

import warnings

import numpy as np
from numpy.typing import ArrayLike
from sklearn.exceptions import ConvergenceWarning

from reseed.geometry import Geometry
from reseed.methods.base import Clusterer, Seed
from reseed.methods.kernels import mixture
from reseed.methods.kmeans import KMeans
from reseed.methods.placement import Placement
from reseed.methods.settings import require_clusters, require_count, require_positive

__all__ = ["GMM"]


class GMM(Clusterer):
    """A Gaussian mixture with diagonal covariances, fitted by EM from a K-means start.

    For the same seed it gives the partition that scikit-learn's diagonal `GaussianMixture` gives on
    float64 data.

    Parameters
    ----------
    n_components : int, default=8
        The number of Gaussians, each of which is a cluster.
    max_iter : int, default=100
        The most steps of EM. A fit that has not converged by then gives a warning.
    tol : float, default=0.001
        EM ends once the mean log-likelihood changes by less than this.
    reg_covar : float, default=1e-06
        This is added to every variance, so that no component can shrink to a point.
    random_state : int, RandomState or None, default=None
        The seed. The same integer gives the same result every time, and None gives a new one.

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
        The most likely component of each sample.
    weights_ : ndarray of shape (n_components,)
        The share of the samples that each component accounts for.
    means_ : ndarray of shape (n_components, n_features)
        The mean of each component.
    covariances_ : ndarray of shape (n_components, n_features)
        The variance of each feature in each component.
    lower_bound_ : float
        The mean log-likelihood in the last step.
    n_iter_ : int
        The number of steps that EM took.
    n_features_in_ : int
        The number of features that `fit` saw.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if `X` had columns that are all named by strings.

    References
    ----------
    Dempster, Laird and Rubin (1977), "Maximum likelihood from incomplete data via the EM
    algorithm".

    Examples
    --------
    >>> from sklearn.datasets import make_blobs
    >>> from reseed import GMM
    >>> X, _ = make_blobs(300, centers=[[0, 0], [20, 0], [0, 20]], random_state=0)
    >>> GMM(3, random_state=0).fit(X).weights_.round(2)
    array([0.33, 0.33, 0.33])
    """

    version = 1

    def __init__(
        self,
        n_components: int = 8,
        *,
        max_iter: int = 100,
        tol: float = 1e-3,
        reg_covar: float = 1e-6,
        random_state: Seed = None,
    ) -> None:
        self.n_components = n_components
        self.max_iter = max_iter
        self.tol = tol
        self.reg_covar = reg_covar
        self.random_state = random_state

    def _check_settings(self, n_samples: int, n_features: int) -> None:
        require_count("max_iter", self.max_iter, 1_000_000)
        require_positive("tol", self.tol, or_zero=True)
        require_positive("reg_covar", self.reg_covar)
        require_clusters("n_components", self.n_components, n_samples)

    @property
    def n_prototypes(self) -> int:
        return self.n_components

    def measurements(self) -> dict[str, float]:
        return {"log_likelihood": self.lower_bound_, "iterations": self.n_iter_}

    def predict(self, X: ArrayLike) -> np.ndarray:
        """The most likely component of each row of `X`."""
        rows = self._new_rows(X)
        return self.placement().predict(rows)

    def placement(self) -> Placement:
        clusters = np.arange(self.n_components)
        return Placement(self.means_, clusters, self.weights_, self.covariances_)

    def _fit(self, geometry: Geometry) -> None:
        rows = geometry.centred
        start = self._start().fit_predict(geometry)
        model = mixture.maximise(rows, np.eye(self.n_components)[start], self.reg_covar)
        self.lower_bound_, self.n_iter_, change = -np.inf, 0, np.inf
        while change >= self.tol and self.n_iter_ < self.max_iter:
            shares, bound = mixture.expect(rows, model)
            model = mixture.maximise(rows, shares, self.reg_covar)
            change, self.lower_bound_ = abs(bound - self.lower_bound_), bound
            self.n_iter_ += 1
        if change >= self.tol:
            message = f"EM did not converge in {self.max_iter} steps. Raise max_iter or tol."
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
        self.labels_ = mixture.expect(rows, model)[0].argmax(axis=1)
        self.weights_, self.covariances_ = model.weights, model.variances
        self.means_ = model.means + rows.mean

    def _start(self) -> KMeans:
        return KMeans(self.n_components, random_state=self.random_state)

    def _flops_per_cell(self, n_samples: int) -> float:
        return self._start()._flops_per_cell(n_samples)
