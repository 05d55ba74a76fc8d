"""The inner products, principal components and neighbours of one matrix, each computed once."""

import time
from collections.abc import Callable
from functools import cached_property, partial

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array
from sklearn.utils import check_array
from xxhash import xxh3_64_intdigest

from reseed.cache import Cache, digest
from reseed.geometry.components import MAX_SCATTER_FEATURES, count_above_noise, principal_axes
from reseed.geometry.device import CPU, Device, choose_device
from reseed.geometry.neighbours import neighbours_from_gram, neighbours_from_rows
from reseed.geometry.rows import CentredRows, centre_of
from reseed.memory import total_memory

CACHE_VERSION = 2
MAX_GRAM_SAMPLES = 25_000  # 5 GB
SMALL_GRAM_SAMPLES = 3_000  # 72 MB, affordable however narrow the data is
MANY_PASSES_GRAM_SAMPLES = 4_000
MAX_SAMPLES_PER_FEATURE = 16
FEATURES_PER_AXIS = 3
MAX_SPECTRUM = 3_000  # rows of a matrix all of whose eigenvalues are computed


class Geometry:
    """What many fits of one matrix share. Pass it to an estimator's `fit` in place of `X`.

    Every prototype is a linear combination of samples, so all distances follow from the Gram matrix
    X Xᵀ. Once that is known, the number of features drops out of the cost of a fit. It, the
    principal axes and the neighbours are each computed once, when a fit first needs them.

    Parameters
    ----------
    X : array-like of shape (n_samples, n_features)
        The samples. An array of floats in C order is not copied, so it must not change while the
        geometry or its models are in use.
    gram : bool or None, default=None
        Whether fits may use the Gram matrix. With None they do unless the data is tall or narrow.
        The choice affects time and memory, and changes a result only where samples tie exactly.
    device : {"auto", "cpu", "cuda"}, default="auto"
        Where matrix products run. `"auto"` uses a GPU where that is faster, and for as long as it
        works.
    cache : reseed.cache.Cache or None, default=None
        Where to keep what has been computed, for other processes. With None it stays in memory.
    key : str or None, default=None
        The name of the contents of `X` in the cache. None means a hash of `X`.

    Attributes
    ----------
    n_samples : int
        The number of rows of `X`.
    n_features : int
        The number of its columns.
    feature_names : ndarray of shape (n_features,) or None
        The names of the columns, if all of them are strings.
    uses_gram : bool
        Whether fits may use the Gram matrix.
    seconds_spent : float
        The time that has gone into shared work so far.

    Examples
    --------
    >>> from sklearn.datasets import make_blobs
    >>> from reseed import Geometry, KMeans
    >>> X, _ = make_blobs(300, centers=[[0, 0], [20, 0], [0, 20]], random_state=0)
    >>> geometry = Geometry(X)
    >>> partitions = [KMeans(3, random_state=seed).fit_predict(geometry) for seed in range(25)]
    >>> geometry.gram.shape
    (300, 300)
    """

    _centred: CentredRows | None = None

    def __init__(
        self,
        X: ArrayLike,
        *,
        gram: bool | None = None,
        device: str | Device = "auto",
        cache: Cache | None = None,
        key: str | None = None,
    ) -> None:
        self.X = check_array(X, dtype=[np.float64, np.float32], order="C")
        self.n_samples, self.n_features = self.X.shape
        names = [*getattr(X, "columns", ())]
        named = bool(names) and all(isinstance(name, str) for name in names)
        self.feature_names = np.array(names, object) if named else None
        self.uses_gram = gram_is_affordable(*self.X.shape) if gram is None else gram
        self._device = choose_device(device, self.X.size)
        self.seconds_spent = 0.0
        self._cache = cache
        self._key = key or (cache and digest(self.X))
        self._known: dict[str, np.ndarray] = {}

    @classmethod
    def for_one_fit(cls, X: np.ndarray, flops_per_cell: float) -> "Geometry":
        """With a Gram matrix only if it costs less than one fit without it would."""
        geometry = cls(X)
        geometry.uses_gram &= geometry.n_samples < flops_per_cell
        return geometry

    def take(self, rows: np.ndarray, *, many_passes: bool = False) -> "Geometry":
        """Of these rows alone, for one fit. k-means++ makes `many_passes`: one for each centre."""
        gram = many_passes and len(rows) <= MANY_PASSES_GRAM_SAMPLES
        return Geometry(self.X[rows], gram=gram, device=self.device)

    @property
    def device(self) -> Device:
        return CPU if self._device.is_given_up else self._device

    def remember(self, name: str, compute: Callable[[], np.ndarray]) -> np.ndarray:
        """`compute()`, run once per matrix. The name must cover all else that it depends on."""
        if name not in self._known:
            start, before = time.perf_counter(), self.seconds_spent
            attempt = partial(self.device.attempt, lambda _: compute())
            if self._cache is None:
                self._known[name] = attempt()
            else:
                key = digest(CACHE_VERSION, self._key, name)
                self._known[name] = self._cache.get(key, lambda: {"value": attempt()})["value"]
            self._known[name].flags.writeable = False
            self.seconds_spent = before + time.perf_counter() - start
        return self._known[name]

    @property
    def centred(self) -> CentredRows:
        if self._centred is None or self._centred.device is not self.device:
            mean = self.remember("mean", lambda: centre_of(self.X))
            self._centred = CentredRows(self.X, mean, self.device)
        return self._centred

    @property
    def gram(self) -> np.ndarray:
        """(n_samples, n_samples): the inner products of the centred rows.

        In float32 it would be half the size, but rounding then moves the odd sample to another
        cluster than the reference libraries give.
        """
        return self.remember("gram", lambda: self.centred.gram())

    @property
    def squared_norms(self) -> np.ndarray:
        """(n_samples,): the squared lengths of the centred rows."""
        if self.uses_gram:
            return self.remember("squared norms", lambda: self.gram.diagonal().copy())
        return self.remember("squared norms", lambda: self.centred.squared_norms())

    @property
    def principal_axes(self) -> np.ndarray:
        """(2, n_features): the two directions of greatest variance."""
        return self.leading_axes(2)

    def leading_axes(self, count: int) -> np.ndarray:
        def compute() -> np.ndarray:
            wide = self.n_features > min(self.n_samples, MAX_SCATTER_FEATURES)
            gram = self.gram if wide and self.uses_gram else None
            return principal_axes(self.centred, gram, count)

        return self.remember(f"principal axes {count}", compute)

    @property
    def n_signal_components(self) -> int:
        """Those above the noise. A matrix that is large both ways is judged by a part."""

        def compute() -> np.ndarray:
            rows, shape = self.centred, (self.n_samples, self.n_features)
            if min(shape) > MAX_SPECTRUM:
                some = np.random.default_rng(0).permutation(self.n_samples)[:MAX_SPECTRUM]
                return np.array([self.take(some).n_signal_components])
            if self.n_features < self.n_samples:
                return np.array([count_above_noise(rows.scatter(), *shape)])
            return np.array(
                [count_above_noise(self.gram if self.uses_gram else rows.gram(), *shape)]
            )

        return int(self.remember("signal components", compute)[0])

    @cached_property
    def leading_features(self) -> np.ndarray:
        """The features that weigh most on the two principal axes, along which a map spreads."""
        chosen: list[int] = []
        for axis in self.principal_axes:
            ranked = np.argsort(-np.abs(axis).round(12), kind="stable")[: 2 * FEATURES_PER_AXIS]
            chosen += [feature for feature in ranked if feature not in chosen][:FEATURES_PER_AXIS]
        return np.array(chosen)

    @property
    def principal_scores(self) -> np.ndarray:
        """(n_samples, 2): the samples' coordinates along the principal axes."""
        return self.remember("principal scores", lambda: self.centred.times(self.principal_axes.T))

    @property
    def first_copies(self) -> np.ndarray:
        """(n_samples,): the first sample that has the same values, which is mostly itself."""

        def compute() -> np.ndarray:
            hashes = [xxh3_64_intdigest((row + 0).data) for row in self.X]  # -0.0 + 0 is 0.0
            _, first, own = np.unique(
                np.array(hashes, np.uint64), return_index=True, return_inverse=True
            )
            return first[own]

        return self.remember("first copies", compute)

    def neighbour_graph(self, count: int) -> csr_array:
        """(n_samples, n_samples): 1 where the column is among the row's `count` nearest others."""

        def compute() -> np.ndarray:
            if self.uses_gram:
                return neighbours_from_gram(self.gram, count)
            return neighbours_from_rows(self.centred, count)

        columns = np.sort(self.remember(f"neighbours {count}", compute), axis=1).ravel()
        starts = np.arange(0, len(columns) + 1, count, dtype=np.int32)
        return csr_array((np.ones(len(columns)), columns, starts), (self.n_samples,) * 2)


def bytes_for_fit(n_samples: int, n_features: int, n_prototypes: int) -> int:
    """Room for the matrix in float64, and twice over for the prototypes and their products."""
    products = n_prototypes + (n_samples if gram_is_affordable(n_samples, n_features) else 0)
    return 8 * (n_samples * n_features + 2 * n_prototypes * (n_features + products))


def gram_is_affordable(n_samples: int, n_features: int) -> bool:
    limit = min(MAX_SAMPLES_PER_FEATURE * n_features, MAX_GRAM_SAMPLES)
    return n_samples <= max(limit, SMALL_GRAM_SAMPLES) and 8 * n_samples**2 < total_memory() / 2
