"""Subsamples cluster the samples at several levels of strictness, and their votes are counted."""

from functools import cached_property

import numpy as np

from reseed.methods.auto import borders, evidence, tails, voting
from reseed.methods.auto.evidence import FINE
from reseed.methods.auto.joining import Groups, pieces
from reseed.methods.auto.views import MOST_FLAT, View, dithered, views_of
from reseed.metrics import STABLE
from reseed.outputs import Tree

SUBSAMPLE = 0.8
# The finest level only gives the tree its leaves, and the coarsest its trunk.
LEVELS = np.exp([0.7, 0.9, 1.05, 1.2, 1.35, 1.5, 1.65, 1.8, 2.2])
FLAT_LEVELS = np.array([1.2, 1.4, 1.6, 1.8, 2, 2.2, 2.5, 3])
BY_LINKS = 1 / 6  # the power with which a scarcity of links counts beside the separation
# The Jaccard index that it is worth to leave 1/e as much of the variance unexplained. A ring
# explains none, so where shapes may bend it is worth little.
BY_VARIANCE, FLAT_BY_VARIANCE = 0.2, 0.03
BY_STEP = 0.002  # what it costs to be one level from the middle, squared: it steadies near-ties
MOST_DITHER = 0.5  # in the votes: with more, a rare flag would become noise that drowns the rest
RARE = 0.03  # of the samples
LIKELY, VERY_STABLE = 0.6, 0.9  # mean Jaccard indices
# The ends and corners of one cloud recur too, but not this many with such a Jaccard index.
BEYOND_CHANCE = {2: 0.9, 3: 0.83, 6: 0.62}


class Level:
    """The clusters that most subsamples make at one level, with their evidence."""

    def __init__(self, points: np.ndarray, votes: np.ndarray, at: int) -> None:
        self._points, self._votes, self.at = points, votes, at
        self.labels = voting.consensus(votes[at])
        self.shares = np.bincount(self.labels) / len(self.labels)
        self.jaccards = evidence.jaccards(self.labels, votes[at])

    @cached_property
    def lie_apart(self) -> np.ndarray:
        every_vote = self._votes.reshape(-1, len(self.labels))
        return evidence.Neighbourhood(self._points, self.labels, every_vote).stand_alone()

    def merit(self, view: View, worth: float) -> float:
        """Recurrence alone would favour a few broad types, since those always come back."""
        if not self.labels.any():
            return -np.inf
        means = voting.shares(self.labels).T @ view.points
        unexplained = ((view.points - means[self.labels]) ** 2).sum(axis=1).mean()
        steps = self.at - len(self._votes) // 2
        return self.jaccards @ self.shares - worth * np.log(unexplained + 1e-3) - BY_STEP * steps**2

    def shows_clusters(self, *, is_best: bool, needs_valley: bool) -> bool:
        """A rare group proves nothing about the other samples, so it takes more than that."""
        if self.shares[1:].sum() < RARE:
            return False
        for count, least in () if needs_valley else BEYOND_CHANCE.items():
            if (firm := self.jaccards >= least).sum() >= count and self.shares[firm].sum() >= RARE:
                return True
        firm = self.jaccards >= (STABLE if is_best else VERY_STABLE)
        return bool(firm.any() and self.shares[firm & self.lie_apart].sum() >= RARE)


class Poll:
    def __init__(self, scores: np.ndarray, n_signal: int | None, seeds: list[int]) -> None:
        points, sharper = dithered(scores), dithered(scores, MOST_DITHER)
        self.points, self.views = points, views_of(sharper, n_signal)
        # The corners of unrelated flags recur as well as any clusters do.
        has_flags = (points != sharper).any(axis=1).mean() > 0.5
        self.needs_valley = bool(has_flags and not _are_related(points))
        self.is_flat = points.shape[1] <= MOST_FLAT
        size = round(SUBSAMPLE * len(points))
        self.drawn = [np.random.default_rng(seed).permutation(len(points))[:size] for seed in seeds]
        # (n_levels, n_runs, n_samples), finest first
        self.votes = np.stack([self._vote(*own) for own in enumerate(seeds)], axis=1)
        self.levels = [Level(points, self.votes, at) for at in range(FINE, len(self.votes) - 1)]

    def tree(self) -> Tree:
        worth = FLAT_BY_VARIANCE if self.is_flat else BY_VARIANCE
        fine, *others = self.levels
        ranked = sorted(others, key=lambda level: -level.merit(self.views[0], worth))
        for level in [*ranked, fine]:
            if level.shows_clusters(is_best=level is ranked[0], needs_valley=self.needs_valley):
                labels = self._with_small_groups(level.labels, fine.jaccards >= LIKELY)
                return evidence.tree(self.points, labels, self.votes, level.at)
        is_firm = (fine.jaccards >= STABLE) & fine.lie_apart
        labels = self._with_small_groups(np.zeros_like(fine.labels), is_firm)
        self.votes[FINE][:, labels == 0] = self.votes.max() + 1  # its pieces were judged chance
        return evidence.tree(self.points, labels, self.votes, FINE)

    def _with_small_groups(self, labels: np.ndarray, is_wanted: np.ndarray) -> np.ndarray:
        return self._with_rare_groups(self._with_outlying_groups(labels), is_wanted)

    def _vote(self, run: int, seed: int) -> np.ndarray:
        """(n_levels, n_samples): one subsample's clusters, which the other samples follow."""
        view, rows = self.views[run % len(self.views)], self.drawn[run]
        graph, stand_ins = view.graph(rows)
        groups = Groups(view.points[rows], graph, pieces(graph, seed))
        if self.is_flat:
            found = groups.ever_coarser(borders.gap, FLAT_LEVELS, by_links=0)
        else:
            found = groups.ever_coarser(borders.separation, LEVELS, BY_LINKS)
        return np.array([*found])[:, stand_ins]

    def _with_rare_groups(self, labels: np.ndarray, is_wanted: np.ndarray) -> np.ndarray:
        """Those of the finest level, so that choosing broad types loses none."""
        fine, shares, found = self.levels[0], np.bincount(labels) / len(labels), labels.copy()
        for group in np.flatnonzero(is_wanted & (fine.shares < RARE)):
            members = fine.labels == group
            if 3 * fine.shares[group] < shares[np.bincount(labels[members]).argmax()]:
                found[members] = found.max() + 1
        return voting.without_strays(found, self.votes[FINE])

    def _with_outlying_groups(self, labels: np.ndarray) -> np.ndarray:
        """A group beyond a cluster's tail gets the vote of each subsample that shows the gap."""
        drawn, labels = np.zeros(self.votes.shape[1:], bool), labels.copy()
        np.put_along_axis(drawn, np.array(self.drawn), True, axis=1)
        for inside in [np.flatnonzero(labels == own) for own in range(labels.max() + 1)]:
            cloud = tails.whitened(self.points[inside])
            for group in tails.outlying_groups(cloud):
                runs = np.flatnonzero([tails.recurs(cloud, group, own[inside]) for own in drawn])
                if len(group) >= voting.LEAST_SIZE and len(runs) > len(drawn) / 2:
                    labels[inside[group]] = labels.max() + 1
                    self.votes[:, runs[:, None], inside[group]] = self.votes.max() + 1
        return voting.by_size(labels)


def _are_related(points: np.ndarray) -> bool:
    """Whether the features' leading component is well above Marchenko and Pastur's edge."""
    edge = (1 + np.sqrt(points.shape[1] / len(points))) ** 2
    return np.linalg.eigvalsh(np.atleast_2d(np.corrcoef(points.T)))[-1] > 1.25 * edge
