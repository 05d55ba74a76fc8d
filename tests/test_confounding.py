"""Clusters against covariates, and folds of whole groups. The data is synthetic."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from reseed import metrics
from reseed.geometry import Draw
from reseed.records import MISSING_SHARE, TOTAL_COUNTS, DataRecord
from reseed.result import confounding

PARTITION = np.repeat([0, 1, 2, 3, -1], [120, 50, 20, 6, 4])
RNG = np.random.default_rng(0)


def flagged(name, values, levels=()):
    about = dict.fromkeys(("fingerprint", "representation", "cohort", "name"), "")
    about |= dict.fromkeys(("notes", "classes", "ids", "features"), ())
    known = {"covariate_values": np.array([values], float), "covariate_kinds": [(name, levels)]}
    data = DataRecord(**about, **known, synthetic=True, preprocessing={})
    return [(flag.cluster, flag.text) for flag in confounding.flags(data, PARTITION)]


def test_enrichment_by_hand():
    found = metrics.enrichment(np.array([0, 0, 0, 1, 1, -1, 1]), np.array([2, 2, 0, 1, 1, 0, -1]))
    assert (found.level.tolist(), found.n_levels.tolist()) == ([2, 1], [2, 1])
    assert_allclose([found.share, found.chance], [[2 / 3, 1], [1 / 3, 1 / 3]])
    assert_allclose(found.p_value, [3 * 4 / 20, 3 * 1 / 15])


def test_separation_is_mann_and_whitneys():
    values = RNG.integers(0, 9, len(PARTITION)) + 1.0 * PARTITION
    found = metrics.separation(PARTITION, values)
    for cluster in range(4):
        inside, others = values[cluster == PARTITION], values[cluster != PARTITION]
        u, p = stats.mannwhitneyu(inside, others, use_continuity=False, method="asymptotic")
        own = [field[cluster] for field in found]
        assert_allclose(own, [u / len(inside) / len(others), p, np.median(inside)])


def test_a_cluster_that_is_one_batch_is_flagged_unless_chance_explains_it():
    batches = np.where(np.isin(PARTITION, [1, 3]), 1, np.arange(200) % 2)
    assert flagged("plate", batches, ("p", "q")) == [(1, "plate=q")]


@pytest.mark.parametrize(
    ("name", "inside", "outside", "expected"),
    [
        (TOTAL_COUNTS, 500, 3000, ["low total counts"]),
        (TOTAL_COUNTS, 2900, 3000, []),
        (TOTAL_COUNTS, 9000, 3000, []),
        (MISSING_SHARE, 0.3, 0.1, ["high share of missing values"]),
        ("age", 70, 40, ["high age"]),
    ],
)
def test_a_cluster_of_extreme_amounts(name, inside, outside, expected):
    values = np.where(PARTITION == 2, inside, outside) * RNG.uniform(1, 1.01, 200)
    assert [text for cluster, text in flagged(name, values) if cluster == 2] == expected


@pytest.mark.parametrize("n_levels", [0, 2, 5, 40])
def test_a_random_covariate_is_flagged_in_under_a_twentieth_of_trials(n_levels):
    levels = tuple(map(str, range(n_levels)))
    draws = (RNG.integers(n_levels or 1000, size=200) for _ in range(100))
    assert sum(bool(flagged("random", values, levels)) for values in draws) <= 5


def test_labels_that_a_covariate_gives_away():
    labels = np.repeat([0, 1], 20)
    assert metrics.predictability(labels, np.repeat([0, 1, 2, 3], 10)) == 1
    assert metrics.predictability(labels, np.arange(40) % 2) == 0


def test_folds_and_subsamples_part_no_group():
    groups = RNG.permutation(np.repeat(np.arange(20), 6))
    fold, rows = metrics.folds(groups % 2, groups), Draw(0.8, seed=3).of_groups(groups)
    assert all(len(set(fold[groups == group])) == 1 for group in range(20))
    assert np.bincount(fold[groups % 2 == 0]).tolist() == [12] * 5
    assert sorted(np.bincount(groups[rows], minlength=20)) == [0] * 4 + [6] * 16


def test_clusters_that_are_single_groups_cover_no_class_on_held_out_groups():
    groups = np.repeat(np.arange(10), 10)
    classes = metrics.Classes(groups % 2)
    assert classes.held_out(groups[None])[0].tolist() == [[1, 1]]
    assert classes.held_out(groups[None], groups)[0].tolist() == [[0, 0]]
