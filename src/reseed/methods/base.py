"""What all estimators share, and what a study asks of them."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from reseed.geometry import Geometry
from reseed.geometry.device import CPU, Device
from reseed.geometry.geometry import bytes_for_fit
from reseed.memory import require_memory
from reseed.methods.placement import Placement
from reseed.methods.settings import require_seed
from reseed.outputs import Output

__all__ = ["Clusterer"]

Seed = int | np.random.RandomState | None


class Clusterer(ClusterMixin, BaseEstimator):
    """The base of every method: an estimator that fits a matrix or its shared `Geometry`.

    A subclass writes `_fit(geometry)`, which sets `labels_`. It may also write `_check_settings`,
    and say what else a fit yields in `measurements`, `curves` and `outputs`.

    Attributes
    ----------
    version : int
        It belongs to the class, and is raised whenever the same data, settings and seed come to
        give another result. A study never pools the runs of two versions.
    labels_ : ndarray of shape (n_samples,)
        The cluster of each sample, or -1 for noise.

    Examples
    --------
    >>> from reseed import Clusterer
    >>> class Halves(Clusterer):
    ...     def _fit(self, geometry):
    ...         self.labels_ = (geometry.principal_scores[:, 0] > 0).astype(int)
    >>> Halves().fit_predict([[0, 0], [1, 0], [8, 1], [9, 1]])
    array([0, 0, 1, 1])
    """

    version: ClassVar[int] = 1
    labels_: np.ndarray
    random_state: Seed

    def fit(self, X: ArrayLike | Geometry, y: None = None) -> Self:
        """Cluster the rows of `X`, and set `labels_`. `y` is ignored."""
        for name in [name for name in vars(self) if name.endswith("_")]:
            delattr(self, name)
        if isinstance(X, Geometry):
            self.n_features_in_ = X.n_features
            if X.feature_names is not None:
                self.feature_names_in_ = X.feature_names
            self.check(X.n_samples, X.n_features)
            self._fit_on_its_device(X)
        else:
            matrix = validate_data(self, X, dtype=[np.float64, np.float32], order="C")
            self.check(*matrix.shape)
            self._fit_on_its_device(Geometry.for_one_fit(matrix, self._flops_per_cell(len(matrix))))
            self._let_go_of_data()
        return self

    def check(self, n_samples: int, n_features: int) -> None:
        """Raise `ReseedError` if the settings are wrong, or wrong for data of this shape."""
        require_seed(getattr(self, "random_state", None))
        self._check_settings(n_samples, n_features)
        require_memory(
            f"{type(self).__name__} on {n_samples:,} x {n_features:,}",
            bytes_for_fit(n_samples, n_features, self.n_prototypes or 0),
            "Use fewer prototypes, or fewer features (in a study, data.top_features or data.pca).",
        )

    @property
    def n_prototypes(self) -> int | None:
        """The capacity that the settings fix; None if the method finds it from the data."""
        return None

    def measurements(self) -> dict[str, float]:
        """The method's own figures about the finished fit."""
        return {}

    def curves(self) -> dict[str, np.ndarray]:
        """Figures that the fit took after each of its epochs."""
        return {}

    def outputs(self) -> tuple[Output, ...]:
        """What the finished fit yields besides its labels, such as a `Map` or a `Count`."""
        return ()

    def _check_settings(self, n_samples: int, n_features: int) -> None:
        """The method's own part of `check`."""

    def _fit(self, geometry: Geometry) -> None:
        raise NotImplementedError

    def _fit_on_its_device(self, geometry: Geometry) -> None:
        """If a card fails, the CPU starts from the same state, the random generator's included."""
        if geometry.device is CPU:
            self._fit(geometry)
            return
        unfitted, rng = dict(vars(self)), check_random_state(getattr(self, "random_state", 0))
        state = rng.get_state()

        def from_the_start(_: Device) -> None:
            self.__dict__ = dict(unfitted)
            rng.set_state(state)
            self._fit(geometry)

        geometry.device.attempt(from_the_start)

    def _flops_per_cell(self, n_samples: int) -> float:
        """The cost of a fit without a Gram matrix, to weigh against n_samples for building one."""
        return 2 * n_samples  # comparing all pairs

    def _let_go_of_data(self) -> None:
        """Drop every reference to X, which its owner may now change."""

    def _rng(self) -> np.random.RandomState:
        return check_random_state(self.random_state)

    def _integer_seed(self) -> int:
        """For libraries that take no generator."""
        seed = self.random_state
        return int(seed) if isinstance(seed, int | np.integer) else int(self._rng().randint(2**31))

    def _new_rows(self, X: ArrayLike) -> np.ndarray:
        check_is_fitted(self)
        X = X.X if isinstance(X, Geometry) else X
        return validate_data(self, X, dtype=[np.float64, np.float32], reset=False)


class PrototypeClusterer(Clusterer):
    """A clusterer in which each sample belongs to its nearest prototype."""

    _compute_centers: Callable[[], np.ndarray]

    @cached_property
    def cluster_centers_(self) -> np.ndarray:
        """(n_prototypes, n_features). Built on first use: that can cost more than the fit."""
        check_is_fitted(self)
        return self.__dict__.pop("_compute_centers")()

    def predict(self, X: ArrayLike) -> np.ndarray:
        """For each row of `X`, the cluster of its nearest prototype."""
        rows, device = self._new_rows(X), X.device if isinstance(X, Geometry) else CPU
        return device.attempt(partial(self.placement().predict, rows))

    def placement(self) -> Placement:
        centres = self.cluster_centers_
        return Placement(centres, np.arange(len(centres), dtype=np.int32))

    def _let_go_of_data(self) -> None:
        if "_compute_centers" in vars(self):
            _ = self.cluster_centers_

    def __getstate__(self) -> dict[str, Any]:
        self._let_go_of_data()
        return super().__getstate__()
