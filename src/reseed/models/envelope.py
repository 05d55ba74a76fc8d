"""Whether a new sample is like any of the study's, judged from summaries of those alone."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from reseed.geometry import spans
from reseed.methods.kernels.nearest import nearest_prototypes
from reseed.models.summaries import NO_GROUP, group_means
from reseed.parallel import map_among_threads

Unscale = Callable[[np.ndarray], np.ndarray]

# How far a new sample may go beyond the study's own, in each of the four traits.
DEVIATION_TAIL, FEW_SAMPLES = 1.0, 50
DISTANCE_FACTOR = 4
SPREAD_SHARE = 0.25
COSINE_SHARE = 0.5
LEAST_PROFILE = 4  # features; fewer are often all equal by chance
MOST_CALIBRATING = 5_000
WILD = 10  # times the median
SLACK = 1.01  # for another precision than the study's


class Traits(NamedTuple):
    """Of each sample. All are measured before principal components drop any direction."""

    deviation: np.ndarray  # from the nearest group, in a usual feature: noise, or another scale
    distance: np.ndarray  # to that group, which one wild value raises
    spread: np.ndarray  # among the sample's own values, which a blank or a filler has none of
    cosine: np.ndarray  # with the most similar group, near 0 if features vary independently


class Envelope(NamedTuple):
    means: np.ndarray  # (n_groups, n_features)
    units: np.ndarray  # (n_features,): how far a sample usually lies from its group's mean
    most: np.ndarray  # (2, n_groups): deviation and distance
    least: np.ndarray  # (2,): spread and cosine

    @classmethod
    def around(cls, measured: np.ndarray, groups: np.ndarray, unscale: Unscale) -> "Envelope":
        """It holds every sample that has a group. The others only help to set its width."""
        inside, exact = groups != NO_GROUP, group_means(measured, groups)
        units = _usual_deviations(measured, groups, exact)
        # Rounded, or their difference from a prototype might be one sample's values.
        means = (exact / units * 4).round() * units / 4
        draft = cls(means, units, np.zeros((2, len(means))), np.zeros(2))
        nearest, own = draft._traits(measured, unscale)
        some = np.random.default_rng(0).permutation(len(groups))[:MOST_CALIBRATING]
        fresh = draft._traits(measured[some], unscale, groups[some], _leaving_out(groups))[1]

        median, high = np.quantile(fresh.deviation, [0.5, 0.95])
        draft.most[0] = high + (DEVIATION_TAIL + FEW_SAMPLES / len(groups)) * (high - median)
        draft.most[1] = DISTANCE_FACTOR * np.quantile(fresh.distance, 0.995, method="lower")
        for limits, trait in zip(draft.most, own[:2], strict=True):
            np.maximum.at(limits, nearest[inside], SLACK * trait[inside])
        usual = COSINE_SHARE * np.quantile(fresh.cosine, 0.05)
        cosine = min(usual, own.cosine[inside].min() / SLACK)
        spread = own.spread[inside].min() if len(units) >= LEAST_PROFILE else 0
        draft.least[:] = SPREAD_SHARE * spread, cosine if cosine > 0 else -np.inf
        return draft

    def holds(self, measured: np.ndarray, unscale: Unscale) -> np.ndarray:
        with np.errstate(over="ignore", invalid="ignore"):  # a NaN passes no comparison
            nearest, traits = self._traits(measured, unscale)
        within = *(traits[:2] <= self.most[:, nearest]), *(traits[2:] >= self.least[:, None])
        return np.all(within, axis=0)

    def _traits(
        self,
        measured: np.ndarray,
        unscale: Unscale,
        groups: np.ndarray | None = None,
        stretch: Any = None,
    ) -> tuple[np.ndarray, Traits]:
        """Given their `groups`, samples are measured as if they had had no part in the means."""
        nearest, traits = nearest_prototypes(measured, self.means), np.empty((4, len(measured)))
        origin = self.means[_ordinary(self.means - np.median(self.means, axis=0))].mean(axis=0)
        directions = _unit_rows(self.means - origin)

        @np.errstate(over="ignore", invalid="ignore")  # each thread has its own setting
        def measure(piece: slice) -> None:
            rows = measured[piece].astype(np.float64)
            offsets, pointing = rows - self.means[nearest[piece]], _unit_rows(rows - origin)
            cosines = pointing @ directions.T
            if groups is not None:
                members = np.flatnonzero(groups[piece] != NO_GROUP)
                own = groups[piece][members]
                apart = (rows[members] - self.means[own]) * stretch[own, None]
                at_home = own == nearest[piece][members]
                offsets[members[at_home]] = apart[at_home]
                others = _unit_rows(rows[members] - apart - origin)
                cosines[members, own] = (pointing[members] * others).sum(axis=1)
            traits[:, piece] = (
                np.sqrt(np.abs(offsets) / self.units).mean(axis=1),
                np.linalg.norm(offsets, axis=1),
                unscale(rows).std(axis=1),
                np.where(pointing.any(axis=1), cosines.max(axis=1), 1),
            )

        map_among_threads(measure, spans(len(measured), max(self.means.shape)))
        return nearest, Traits(*traits)


def _usual_deviations(measured: np.ndarray, groups: np.ndarray, means: np.ndarray) -> np.ndarray:
    """A feature that hardly varies in the study still may, so it gets a tenth of the usual."""
    rows = np.flatnonzero(groups != NO_GROUP)
    pieces = [rows[piece] for piece in spans(len(rows), means.shape[1])]
    lengths = np.concatenate([np.abs(measured[p] - means[groups[p]]).sum(axis=1) for p in pieces])
    usual = np.zeros(len(measured), bool)
    usual[rows] = _ordinary(lengths[:, None])
    totals = [usual[some] @ np.abs(measured[some] - means[groups[some]]) for some in pieces]
    units = np.sum(totals, axis=0) / usual.sum()
    return units + (0.1 * units.mean() or 1e-6 * np.abs(means).max() or 1)


def _ordinary(offsets: np.ndarray) -> np.ndarray:
    """Which rows are not wildly long. One wild sample must not set the scale for all."""
    lengths = np.abs(offsets).sum(axis=1)
    return lengths <= WILD * (np.median(lengths) or np.inf)


def _leaving_out(groups: np.ndarray) -> np.ndarray:
    """By how much a member's offset from each group's mean grows once the mean is without it."""
    sizes = np.bincount(groups[groups != NO_GROUP])
    return sizes / np.maximum(sizes - 1, 1)


def _unit_rows(rows: np.ndarray) -> np.ndarray:
    lengths = np.linalg.norm(rows, axis=1, keepdims=True)
    return rows / np.where(lengths > 0, lengths, 1)
