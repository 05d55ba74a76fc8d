import numpy as np
import pytest
from samples import same_partition
from scipy.spatial.distance import cdist

from reseed import GapKMeans, Geometry
from reseed.methods.kernels.valleys import joined_pieces


@pytest.mark.parametrize(("k", "n_features"), [(2, 2), (4, 3), (7, 400), (9, 2)])
def test_separated_groups_are_counted(k, n_features):
    rng, groups = np.random.default_rng(k), np.arange(30 * k) % k
    centres = np.linalg.qr(rng.normal(size=(max(k, n_features), n_features)))[0][:k] * 40
    if n_features == 2:
        centres = 15.0 * np.column_stack(np.divmod(np.arange(k), 3))
    X = centres[groups] + rng.normal(size=(len(groups), n_features))
    model = GapKMeans(15, random_state=0).fit(Geometry(X))
    assert model.n_clusters_ == k
    assert same_partition(model.labels_, groups)
    assert (model.predict(X) == model.labels_).all()


def test_long_groups_count_once_however_kmeans_cuts_them():
    rng, groups = np.random.default_rng(0), np.arange(900) % 2
    X = rng.uniform(size=(900, 2)) * np.array([[6, 1], [1, 6]])[groups] + 2 * groups[:, None]
    model = GapKMeans(random_state=0).fit(X)
    assert model.n_pieces_ > 4
    assert same_partition(model.labels_, groups)
    assert (model.predict(X) == model.labels_).all()


def test_outliers_are_no_clusters_and_join_none_together():
    pieces = np.repeat([0, 1, 2, 3], [50, 50, 1, 2])
    X = np.random.default_rng(0).normal(size=(103, 2))
    X += np.array([[0, 0], [20, 0], [9, 9], [40, 0]])[pieces]
    means = [X[pieces == piece].mean(axis=0) for piece in range(4)]
    assert joined_pieces(pieces, cdist(X, means, "sqeuclidean")).tolist() == [0, 1, 0, 1]


def test_groups_that_overlap_but_stand_out_are_not_joined():
    rng, groups = np.random.default_rng(0), np.arange(800) % 4
    X = rng.normal(size=(800, 10)) + 2.3 * np.eye(10)[groups]
    assert GapKMeans(12, random_state=0).fit(X).n_clusters_ == 4


@pytest.mark.parametrize("shape", [(300, 2), (200, 12), (60, 500)], ids=str)
@pytest.mark.parametrize("seed", range(3))
def test_a_correlated_gaussian_has_none(shape, seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=shape) @ rng.normal(size=(shape[1],) * 2) + 3 * rng.normal(
        size=(shape[0], 1)
    )
    assert GapKMeans(12, random_state=seed).fit(X).n_clusters_ == 1


@pytest.mark.parametrize("X", [np.random.default_rng(0).random((300, 2)), np.ones((20, 3))])
def test_nor_has_an_even_spread_or_one_point(X):
    assert GapKMeans(12, random_state=0).fit(X).n_clusters_ == 1
