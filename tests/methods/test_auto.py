"""One clustering, with no number of clusters."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.datasets import make_blobs, make_circles
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import scale

from reseed import AutoCluster
from reseed.methods.auto import borders, tails, views, voting


def fit(X):
    return AutoCluster(n_subsamples=8 if len(X) > 1000 else None, random_state=0).fit(X)


@pytest.mark.parametrize("sizes", [[4990, 10], [1000, 995, 5]])
def test_a_few_samples_among_thousands_are_a_cluster(sizes):
    groups = np.repeat(range(len(sizes)), sizes)
    X = np.random.default_rng(0).normal(size=(len(groups), 10)) + 7 * np.eye(10)[groups]
    assert_array_equal(fit(X).labels_, groups)


@pytest.mark.parametrize(("width", "markers", "distance"), [(20, 20, 9), (600, 30, 16)])
def test_a_group_too_small_for_a_component_is_the_only_other_cluster(width, markers, distance):
    X = np.random.default_rng(0).normal(size=(3000, width))
    X[:6, :markers] += distance / markers**0.5
    model = fit(X)
    assert_array_equal(model.labels_, np.arange(3000) < 6)
    assert model.tree_.jaccards.min() > 0.75
    assert model.tree_.lie_apart.all()


def test_one_gene_or_a_heavy_tail_makes_no_group():
    rng = np.random.default_rng(0)
    one_gene = rng.normal(size=(800, 200))
    one_gene[:, 0] = 12 * (np.arange(800) < 6)
    assert fit(one_gene).n_clusters_ == 1
    for _ in range(20):
        assert not tails.outlying_groups(tails.whitened(rng.standard_t(2, (1000, 6))))


@pytest.mark.parametrize("kind", ["normal", "uniform", "lognormal", "poisson"])
@pytest.mark.parametrize("shape", [(300, 2), (400, 8), (60, 300)])
def test_one_cloud_is_one_cluster(kind, shape):
    assert fit(getattr(np.random.default_rng(0), kind)(size=shape)).n_clusters_ == 1


@pytest.mark.parametrize("seed", range(3))
def test_a_bent_trajectory_is_one_cluster(seed):
    rng = np.random.default_rng(seed)
    phases = rng.uniform(size=(300, 1)) * rng.uniform(1, 5, 200) + rng.uniform(0, 6, 200)
    assert fit(np.sin(phases) + rng.normal(size=phases.shape)).n_clusters_ == 1


def test_a_rare_flag_does_not_drown_the_other_features():
    X, groups = make_blobs(300, 4, centers=6 * np.eye(4)[:3], random_state=0)
    flags = np.arange(300)[:, None] == [0, 1, 2]
    assert adjusted_rand_score(groups, fit(scale(np.hstack([X, flags]))).labels_) > 0.95


def test_the_steps_between_logged_counts_are_no_valleys():
    logged = np.log1p(np.random.default_rng(0).poisson(4, (3000, 1)))
    for values, has_valley in (logged, True), (views.dithered(logged), False):
        sides = values[logged[:, 0] == 0], values[logged[:, 0] > 0]
        assert (borders.border(*sides).valley > 1) == has_valley


def test_rings_are_not_cut_along_straight_lines():
    X, rings = make_circles(600, noise=0.04, factor=0.4, random_state=0)
    assert adjusted_rand_score(rings, fit(X).labels_) == 1


def test_thirty_samples_their_copies_and_new_ones():
    X, groups = make_blobs(60, 400, centers=2, cluster_std=10, random_state=0)
    model = fit(X[:30])
    assert adjusted_rand_score(groups, model.predict(X)) == 1
    assert_array_equal(fit(np.tile(X[:30], (9, 1))).labels_, np.tile(model.labels_, 9))


def test_the_tree_has_broad_types_above_the_clusters():
    groups = np.repeat(range(4), [130, 110, 90, 70])
    X = np.random.default_rng(0).normal(size=(400, 8)) + 9 * np.eye(8)[groups]
    X[:, 7] += 25 * (groups > 1)
    tree = fit(X).tree_
    assert_array_equal(tree.labels, groups)
    assert adjusted_rand_score(groups > 1, tree.cut(2)) == 1
    assert adjusted_rand_score(groups, tree.cut(4)) == 1
    assert tree.splits_apart[-3:].all()
    assert (tree.split_recurrences[-3:] == 1).all()
    assert not tree.splits_apart[:-3].any()


def test_the_consensus_is_average_linkage_of_the_votes():
    rng, groups = np.random.default_rng(0), np.repeat(range(5), 30)
    votes = np.where(rng.random((25, 150)) < 0.12, rng.integers(5, size=(25, 150)), groups)
    votes[:15] = np.minimum(votes[:15], 3)
    plain = fcluster(linkage(votes.T, "average", "hamming"), 0.5, "distance")
    assert np.bincount(plain)[1:].min() >= voting.LEAST_SIZE
    assert adjusted_rand_score(plain, voting.consensus(votes)) == 1


def test_each_folds_moments_are_those_of_the_other_rows():
    rows = np.random.default_rng(0).normal(5, size=(20, 4))
    for fold, (mean, covariance) in enumerate(zip(*borders._without_each_fold(rows), strict=True)):
        others = rows[np.arange(20) % borders.FOLDS != fold]
        assert_allclose(mean, others.mean(axis=0))
        assert_allclose(covariance, np.cov(others.T, bias=True))


def test_groups_made_of_copies_are_found():
    rng, groups = np.random.default_rng(0), np.repeat(range(3), [60, 50, 40])
    assert_array_equal(fit(rng.normal(size=(3, 10))[groups]).labels_, groups)
    flags = (groups[:, None] > 0) ^ (rng.random((150, 8)) < 0.01)
    assert adjusted_rand_score(groups > 0, fit(flags).labels_) == 1


@pytest.mark.parametrize(("rank", "factor"), [(1, 1), (2, 1), (6, 1), (80, 1e100)])
def test_wide_data_of_any_rank_and_size(rank, factor):
    X, groups = make_blobs(60, rank, centers=[[0] * rank, [12] * rank], random_state=0)
    wide = X @ np.random.default_rng(1).normal(size=(rank, 80)) * factor
    assert adjusted_rand_score(groups, fit(wide).labels_) == 1


def test_copies_share_a_cluster_and_count_towards_its_size():
    counts = 1.0 * np.random.default_rng(1).poisson(np.tile([[0.2, 0.2], [3, 3]], (100, 1)))
    model = fit(counts)
    assert_array_equal(model.predict(counts), model.labels_)
    X = np.random.default_rng(0).normal(size=(130, 5)) + 12 * (np.arange(130) < 30)[:, None]
    assert np.bincount(fit(np.vstack([X, *[X[:30]] * 4])).labels_).tolist() == [150, 100]
    assert fit(np.tile(X[26:34], (20, 1))).n_clusters_ > 1


def test_a_subsample_that_misses_a_rare_group_lowers_its_jaccard_index():
    X = np.random.default_rng(11).normal(size=(290, 8))
    X[:7, 0] += 7
    assert 0.5 < fit(X).tree_.jaccards[1] < 0.95
