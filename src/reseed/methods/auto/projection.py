"""The coordinates in which the samples are compared."""

from typing import NamedTuple

import numpy as np

from reseed.geometry import CentredRows, Geometry
from reseed.methods.auto import tails

VERSION = 2  # of the method, and so of all that is stored about its coordinates and valleys
LEAST_COMPONENTS, MOST_COMPONENTS = 5, 50
NOISE = 0.7  # the share of the last component's variance that is taken to be noise in all
MOST_DEVIATIONS = 4  # of one value: a gene that is seen in five cells makes them no group


class Projection(NamedTuple):
    """Wide data has its leading components, and narrow data the features that vary."""

    mean: np.ndarray
    axes: np.ndarray  # (n_axes, n_features)
    n_signal: int | None  # the components above the noise; None if the axes are features

    @classmethod
    def of(cls, geometry: Geometry) -> "Projection":
        mean, varying = geometry.centred.mean, np.flatnonzero(np.ptp(geometry.X, axis=0))
        if len(varying) <= MOST_COMPONENTS:
            return cls(mean, 1.0 * (varying[:, None] == np.arange(len(mean))), None)
        n_signal = min(max(geometry.n_signal_components, LEAST_COMPONENTS), MOST_COMPONENTS)
        axes = geometry.leading_axes(min(2 * n_signal, MOST_COMPONENTS, geometry.n_samples - 1))
        axes = axes[axes.any(axis=1)]  # there are none beyond the data's rank
        rare = geometry.remember(
            f"rare axes {VERSION} {n_signal}", lambda: _rare_axes(geometry.centred, axes[:n_signal])
        )
        if geometry.n_signal_components < n_signal:  # the components of noise would drown the rest
            variances = geometry.centred.times(axes.T).var(axis=0)
            axes = axes * np.sqrt(1 - NOISE * variances[-1] / variances)[:, None]
        return cls(mean, np.vstack([axes, rare]), min(n_signal, len(axes)))

    def __call__(self, X: np.ndarray) -> np.ndarray:
        return CentredRows(X, self.mean).times(self.axes.T)


def _rare_axes(rows: CentredRows, axes: np.ndarray) -> np.ndarray:
    """Towards groups too small to make a component, which lie in what the components leave."""
    rest, leading = np.empty(rows.X.shape, np.float32), axes.T

    scale = np.ptp(rows.X, axis=0).max()  # so that float32 holds it

    def leave(piece: slice, block: np.ndarray) -> None:
        rest[piece] = (block - block @ leading @ axes) / scale

    CentredRows(rows.X, rows.mean).each(leave)
    spreads = np.sqrt(np.einsum("ij,ij->j", rest, rest) / len(rest))
    rest /= np.maximum(spreads, 1e-6 * spreads.max() + 1e-30)
    rest.clip(-MOST_DEVIATIONS, MOST_DEVIATIONS, out=rest)
    found = axes[:0]
    for group in tails.outlying_groups(rest):
        rest[:, np.abs(rest[group].sum(axis=0)).argmax()] = 0  # it takes more than one feature
        if len(tails.beyond_the_gap(rest, group)):
            line = rest[group].mean(axis=0) / np.maximum(spreads, np.median(spreads) + 1e-30)
            line = line - line @ leading @ axes
            found = np.vstack([found, line / np.linalg.norm(line)])
    return found
