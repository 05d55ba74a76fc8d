"""Subsamples cluster the samples at several levels of strictness, and their votes are counted."""

from functools import cached_property

import numpy as np

from reseed.methods.auto import borders, evidence, tails, voting
from reseed.methods.auto.chance import Bar, bar_for
from reseed.methods.auto.evidence import FINE
from reseed.methods.auto.joining import Groups, pieces
from reseed.methods.auto.views import MOST_FLAT, View, dithered, views_of
from reseed.metrics import STABLE, recurrence
from reseed.outputs import Tree

SUBSAMPLE = 0.8
# The finest level only gives the tree its leaves, and the coarsest its trunk.
LEVELS = np.exp([0.7, 0.9, 1.05, 1.2, 1.35, 1.5, 1.65, 1.8, 2.2])
FLAT_LEVELS = np.array([1.2, 1.4, 1.6, 1.8, 2, 2.2, 2.5, 3])
BY_LINKS = 1 / 6  # the power with which a scarcity of links counts beside the separation
# The Jaccard index that it is worth to leave 1/e as much of the variance unexplained. A ring
# explains none, so where shapes may bend it is worth little.
BY_VARIANCE, FLAT_BY_VARIANCE = 0.2, 0.06
BY_STEP = 0.002  # what it costs to be one level from the middle, squared: it steadies near-ties
MOST_DITHER = 0.5  # in the votes: with more, a rare flag would become noise that drowns the rest
RARE = 0.03  # of the samples
CORE = 0.8  # a cluster with more of them recurs by its size alone
MOST_KEPT = 0.04  # a rare group with its few strays
MOST_FLOOR = 0.42  # of the valley between a rare group and the cluster that it leaves
LIKELY = 0.65  # a mean Jaccard index


class Level:
    """The clusters that most subsamples make at one level, with their evidence."""

    def __init__(self, points: np.ndarray, votes: np.ndarray, at: int) -> None:
        self._points, self._votes, self.at = points, votes, at
        self.labels = voting.consensus(votes[at])
        self.shares = np.bincount(self.labels) / len(self.labels)
        self.jaccards = evidence.jaccards(self.labels, votes[at])

    @property
    def best_jaccards(self) -> np.ndarray:
        """With each subsample at the level that suits the cluster best."""
        return np.max([recurrence(self.labels, own).jaccard for own in self._votes], 0).mean(0)

    @cached_property
    def lie_apart(self) -> np.ndarray:
        every_vote = self._votes.reshape(-1, len(self.labels))
        return evidence.Neighbourhood(self._points, self.labels, every_vote).stand_alone()

    def merit(self, view: View, worth: float) -> float:
        """Recurrence alone would favour a few broad types, since those always come back."""
        if not self.labels.any():
            return -np.inf
        means = voting.averaging(self.labels).T @ view.points
        unexplained = ((view.points - means[self.labels]) ** 2).sum(axis=1).mean()
        steps = self.at - len(self._votes) // 2
        return self.jaccards @ self.shares - worth * np.log(unexplained + 1e-3) - BY_STEP * steps**2

    def shows_clusters(self, bar: Bar, *, is_best: bool) -> bool:
        """A rare group proves nothing about the other samples, so it takes more than that."""
        if self.shares[1:].sum() < RARE:
            return False
        for count, least in bar.of_so_many.items():
            if (firm := self.jaccards >= least).sum() >= count and self.shares[firm].sum() >= RARE:
                return True
        firm = self.jaccards >= (bar.if_apart_at_best if is_best else bar.if_apart)
        firm &= self.shares < CORE
        return bool(firm.any() and self.shares[firm & self.lie_apart].sum() >= RARE)


class Poll:
    """`twins` has the first copy of each sample, whose cluster it shares."""

    def __init__(
        self, scores: np.ndarray, n_signal: int | None, seeds: list[int], twins: np.ndarray
    ) -> None:
        points, sharper = dithered(scores), dithered(scores, MOST_DITHER)
        self.points, self.views, self.twins = points, views_of(sharper, n_signal), twins
        self.is_flat = points.shape[1] <= MOST_FLAT
        has_flags = (points != sharper).any(axis=1).mean() > 0.5
        self.bar = bar_for(points, n_signal, has_flags=has_flags)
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
            if level.shows_clusters(self.bar, is_best=level is ranked[0]):
                labels, votes = self._with_outlying_groups(level.labels)
                labels = self._with_fine_groups(labels, fine.best_jaccards >= LIKELY)
                return evidence.tree(self.points, labels, votes, level.at)
        labels, votes = self._with_outlying_groups(np.zeros_like(fine.labels))
        labels = self._with_fine_groups(labels, (fine.jaccards >= STABLE) & fine.lie_apart)
        for run in votes[FINE]:  # its pieces of the bulk were judged to be chance, and so are one
            is_in_bulk = np.bincount(run, (labels == 0) - 0.5) > 0
            run[is_in_bulk[run]] = run.max() + 1
        return evidence.tree(self.points, labels, votes, FINE)

    def _vote(self, run: int, seed: int) -> np.ndarray:
        """(n_levels, n_samples): one subsample's clusters, which the other samples follow."""
        view, rows = self.views[run % len(self.views)], self.drawn[run]
        graph, stand_ins = view.graph(rows)
        groups = Groups(view.points[rows], graph, pieces(graph, seed))
        if self.is_flat:
            found = groups.ever_coarser(borders.gap, FLAT_LEVELS, by_links=0)
        else:
            found = groups.ever_coarser(borders.separation, LEVELS, BY_LINKS)
        return np.array([*found])[:, stand_ins[self.twins]]

    def _with_fine_groups(self, labels: np.ndarray, is_wanted: np.ndarray) -> np.ndarray:
        """Rare clusters of the finest level behind a valley, which broad types would lose."""
        fine, shares, found = self.levels[0], np.bincount(labels) / len(labels), labels.copy()
        rng = np.random.default_rng(0)
        for group in np.flatnonzero(is_wanted & (fine.shares < MOST_KEPT)):
            members = fine.labels == group
            host = np.bincount(labels[members]).argmax()
            if 3 * fine.shares[group] < shares[host]:
                sides = (
                    rng.permutation(self.points[own])
                    for own in (members, (labels == host) & ~members)
                )
                if borders.border(*sides).floor <= MOST_FLOOR:
                    found[members] = found.max() + 1
        return voting.without_strays(found, self.votes[FINE])

    def _with_outlying_groups(self, labels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """A group beyond a cluster's tail gets the vote of each subsample that shows the gap."""
        labels, votes = labels.copy(), self.votes.copy()
        drawn = np.zeros(votes.shape[1:], bool)
        np.put_along_axis(drawn, np.array(self.drawn), True, axis=1)
        for inside in [np.flatnonzero(labels == own) for own in range(labels.max() + 1)]:
            cloud = tails.whitened(self.points[inside])
            for group in tails.outlying_groups(cloud):
                runs = np.flatnonzero([tails.recurs(cloud, group, own[inside]) for own in drawn])
                if len(group) >= voting.LEAST_SIZE and len(runs) > len(drawn) / 2:
                    labels[inside[group]] = labels.max() + 1
                    votes[:, runs[:, None], inside[group]] = votes.max() + 1
        return voting.by_size(labels[self.twins]), votes[:, :, self.twins]
