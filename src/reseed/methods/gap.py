"""The number of clusters, by the gap between the data and structureless references."""

import numpy as np
from scipy.linalg import eigh

from reseed.geometry import Geometry
from reseed.geometry.voronoi import GramSums
from reseed.methods.base import PrototypeClusterer, Seed
from reseed.methods.kernels.lloyd import kmeans
from reseed.methods.kernels.valleys import joined_pieces
from reseed.methods.kmeans import KMeans
from reseed.methods.placement import Placement
from reseed.methods.settings import require_count, require_samples
from reseed.outputs import Count, Output

__all__ = ["GapKMeans"]

MOST_SAMPLES = 1_500
MOST_COMPONENTS = 50
LEAST_CLUSTER_SIZE = 4  # on average
REFERENCES = 5  # of each shape
REFERENCE_STEPS = 9  # their curves are smooth in k, and are interpolated
STARTS, FINAL_STARTS, ITERATIONS = 3, 10, 30
TALL = 25_000  # with more samples, the final fit too has only STARTS
SIGNIFICANT = 4  # standard deviations; high, because every k is tried


class GapKMeans(PrototypeClusterer):
    """K-means that finds its own k, by comparing the data with data that has no clusters.

    The references are Gaussian and uniform, with exactly the data's covariance. The gap at each k
    is how far the log of the data's inertia lies below that of the reference which clusters better.
    If no gap is significant, there is one cluster. Otherwise k is at the peak of the gaps. If they
    never clearly fall again, k is at their bend, where they lie farthest above a steady rise.

    K-means cuts a long or skewed cluster into many pieces, and then no k stands out. So unless the
    gap rises significantly from k - 1 to k, pieces with no valley between them are joined.

    Parameters
    ----------
    max_k : int, default=40
        The largest k to try. No k above a quarter of the samples is tried.
    random_state : int, RandomState or None, default=None
        The seed. The same integer gives the same result every time, and None gives a new one.

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
        The cluster of each sample.
    n_clusters_ : int
        The number of clusters, after any pieces have been joined.
    n_pieces_ : int
        The k that was chosen.
    cluster_centers_ : ndarray of shape (n_pieces_, n_features)
        The centres of the pieces, from several starts of K-means on all the samples.
    piece_labels_ : ndarray of shape (n_pieces_,)
        The cluster of each piece.
    gaps_ : ndarray of shape (n_tried,)
        The gap for k = 1, 2 and so on.
    deviations_ : ndarray of shape (n_tried,)
        The standard deviation that each gap has by chance.
    n_features_in_ : int
        The number of features that `fit` saw.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if `X` had columns that are all named by strings.

    References
    ----------
    Tibshirani, Walther and Hastie (2001), "Estimating the number of clusters in a data set via the
    gap statistic".

    Examples
    --------
    >>> from sklearn.datasets import make_blobs
    >>> from reseed import GapKMeans
    >>> X, _ = make_blobs(300, centers=[[0, 0], [20, 0], [0, 20]], random_state=0)
    >>> GapKMeans(max_k=8, random_state=0).fit(X).n_clusters_
    3
    """

    version = 1

    def __init__(self, max_k: int = 40, *, random_state: Seed = None) -> None:
        self.max_k = max_k
        self.random_state = random_state

    def _check_settings(self, n_samples: int, n_features: int) -> None:
        require_count("max_k", self.max_k, MOST_SAMPLES // LEAST_CLUSTER_SIZE, least=2)
        require_samples("The gap statistic", n_samples, least=2 * LEAST_CLUSTER_SIZE)

    def measurements(self) -> dict[str, float]:
        return {"gap": self.gaps_[self.n_pieces_ - 1], "pieces": self.n_pieces_}

    def placement(self) -> Placement:
        return Placement(self.cluster_centers_, self.piece_labels_)

    def outputs(self) -> tuple[Output, ...]:
        return (Count(self.gaps_, SIGNIFICANT * self.deviations_),)

    def _fit(self, geometry: Geometry) -> None:
        rng = self._rng()
        rows = geometry.centred[np.sort(rng.permutation(geometry.n_samples)[:MOST_SAMPLES])]
        scores = _principal_scores(rows - rows.mean(axis=0))
        most = min(self.max_k, len(rows) // LEAST_CLUSTER_SIZE)
        self.gaps_, self.deviations_ = _gaps(scores, most if scores.size else 1, rng)
        thresholds = SIGNIFICANT * self.deviations_
        self.n_pieces_ = k = _chosen(self.gaps_, thresholds)
        starts = FINAL_STARTS if geometry.n_samples <= TALL else STARTS
        final = KMeans(k, n_init=starts, random_state=rng).fit(geometry)
        is_sharp = k == 1 or self.gaps_[k - 1] - self.gaps_[k - 2] > thresholds[k - 1]
        self.piece_labels_ = np.arange(k, dtype=np.int32) if is_sharp else _joined(geometry, final)
        self.labels_ = self.piece_labels_[final.labels_]
        self.n_clusters_ = int(self.piece_labels_.max()) + 1
        self._compute_centers = lambda: final.cluster_centers_

    def _flops_per_cell(self, n_samples: int) -> float:
        return 0


def _chosen(gaps: np.ndarray, thresholds: np.ndarray) -> int:
    peaks = gaps.max() - gaps[-1] > thresholds[-1]
    lead = gaps if peaks else gaps - np.linspace(0, gaps.max(), len(gaps))
    return 1 + int(np.where(gaps > thresholds, lead, -np.inf).argmax())


def _joined(geometry: Geometry, pieces: KMeans) -> np.ndarray:
    centres = pieces.cluster_centers_ - geometry.centred.mean
    squared = geometry.centred.times(-2 * centres.T)
    squared += geometry.squared_norms[:, None]
    squared += (centres**2).sum(axis=1)
    return joined_pieces(pieces.labels_, squared)


def _principal_scores(rows: np.ndarray) -> np.ndarray:
    wide = rows.shape[1] > len(rows)
    products = rows @ rows.T if wide else rows.T @ rows
    size = len(products)
    values, vectors = eigh(products, subset_by_index=(max(size - MOST_COMPONENTS, 0), size - 1))
    kept = np.flatnonzero(values > 1e-12 * values[-1])[::-1]
    return vectors[:, kept] * np.sqrt(values[kept]) if wide else rows @ vectors[:, kept]


def _gaps(scores: np.ndarray, most: int, rng: np.random.RandomState) -> tuple[np.ndarray, ...]:
    if most == 1:
        return np.zeros(1), np.zeros(1)
    counts, shape = np.arange(1, most + 1), scores.shape
    steps = np.unique(np.geomspace(2, most, REFERENCE_STEPS).round().astype(int))
    curves = np.array(
        [
            [_log_inertia(_like(scores, noise(shape)), steps, rng) for _ in range(REFERENCES)]
            for noise in (rng.standard_normal, rng.random_sample)
        ]
    )
    deviation = np.sqrt(curves.var(axis=1, ddof=1).mean(axis=0) * (1 + 1 / REFERENCES))
    # Ten references say little about one k, so no deviation is taken as lower than the typical.
    deviation = np.maximum(deviation, np.sqrt(np.mean(deviation**2)))
    expected, deviation = (
        np.interp(np.log(counts), np.log(steps), curve)
        for curve in (curves.mean(axis=1).min(axis=0), deviation)
    )
    return np.append(0, expected[1:] - _log_inertia(scores, counts[1:], rng)), deviation


def _like(scores: np.ndarray, noise: np.ndarray) -> np.ndarray:
    """The noise, made uncorrelated and given the variance of each component."""
    return np.linalg.qr(noise - noise.mean(axis=0))[0] * np.linalg.norm(scores, axis=0)


def _log_inertia(scores: np.ndarray, counts: np.ndarray, rng: np.random.RandomState) -> np.ndarray:
    gram = scores @ scores.T
    total = gram.trace()
    tol = 1e-4 * total / scores.size
    inertia = [kmeans(GramSums(gram, k), rng, STARTS, ITERATIONS, tol).inertia for k in counts]
    return np.log(np.maximum(inertia, 1e-9 * total))
