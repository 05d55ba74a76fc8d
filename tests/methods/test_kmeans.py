import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from samples import blobs, same_partition
from sklearn import cluster

from reseed import Geometry, KMeans
from reseed.errors import DoesNotFit
from reseed.methods.kernels import lloyd

both_paths = pytest.mark.parametrize("gram", [True, False])


@pytest.mark.parametrize(
    ("gram", "shape"),
    [
        (True, (150, 400)),
        (True, (900, 6)),
        (True, (2700, 20)),
        (False, (300, 9)),
        (False, (4000, 70)),
    ],
)
@pytest.mark.parametrize(
    "settings",
    [
        {"n_clusters": 1},
        {"n_clusters": 7},
        {"n_clusters": 25, "n_init": 4},
        {"n_clusters": 12, "tol": 0},
        {"n_clusters": 12, "tol": 0.2},
        {"n_clusters": 12, "max_iter": 2},
    ],
    ids=str,
)
def test_equals_scikit_learn(gram, shape, settings):
    X, _ = blobs(*shape)
    geometry = Geometry(X, gram=gram)
    for seed in range(3):
        ours = KMeans(**settings, random_state=seed).fit(geometry)
        theirs = cluster.KMeans(**{"n_init": 1} | settings, random_state=seed).fit(X)
        assert_array_equal(ours.labels_, theirs.labels_)
        assert ours.n_iter_ == theirs.n_iter_
        assert ours.inertia_ == pytest.approx(theirs.inertia_, rel=1e-10)
        assert_allclose(ours.cluster_centers_, theirs.cluster_centers_, atol=1e-10)


@both_paths
@pytest.mark.parametrize("seed", range(20))
def test_empty_clusters_are_refilled_as_scikit_learn_does(gram, seed, monkeypatch):
    # k-means++ almost never leaves a cluster empty, so the start repeats some samples.
    X, _ = blobs(60, 4, seed=seed)
    X[0] += 30  # refilling takes this sample first, from a cluster that it may leave empty
    start = np.random.default_rng(seed).choice(np.arange(1, 7), size=9)
    monkeypatch.setattr(lloyd, "_plus_plus", lambda *_: start)
    ours = KMeans(9).fit(Geometry(X, gram=gram))
    theirs = cluster.KMeans(9, init=X[start], n_init=1).fit(X)
    assert same_partition(ours.labels_, theirs.labels_)
    assert ours.inertia_ == pytest.approx(theirs.inertia_)


@both_paths
def test_float32_gives_the_partition_of_float64(gram):
    X = blobs(500, 30)[0].astype(np.float32)
    theirs = cluster.KMeans(20, n_init=1, random_state=0).fit_predict(X.astype(np.float64))
    assert_array_equal(KMeans(20, random_state=0).fit_predict(Geometry(X, gram=gram)), theirs)


@pytest.mark.parametrize("unit", [1e-25, 1, 1e20])
def test_differences_that_float32_cannot_see_still_decide(unit):
    X = blobs(400, 3)[0]
    X[::2] += 20_000
    theirs = cluster.KMeans(8, n_init=1, tol=0, random_state=0).fit_predict(X)
    ours = KMeans(8, tol=0, random_state=0).fit_predict(Geometry(X * unit, gram=False))
    assert_array_equal(ours, theirs)


@both_paths
def test_a_large_offset_changes_nothing(gram):
    X = np.float32([[0], [0.1], [1], [1.1]]) + np.float32(10_000)
    labels = KMeans(2, random_state=0).fit_predict(Geometry(X, gram=gram))
    assert same_partition(labels, [0, 0, 1, 1])


@both_paths
def test_more_clusters_than_distinct_rows(gram):
    distinct = np.arange(30) % 3
    model = KMeans(7, random_state=0).fit(Geometry(blobs(3, 5)[0][distinct], gram=gram))
    assert same_partition(model.labels_, distinct)
    assert model.inertia_ == pytest.approx(0, abs=1e-9)
    assert np.isfinite(model.cluster_centers_).all()
    assert model.n_iter_ < 10


def test_clusters_of_two_or_three_samples():
    X, _ = blobs(300, 100)
    theirs = cluster.KMeans(120, n_init=1, random_state=0).fit_predict(X)
    assert same_partition(KMeans(120, random_state=0).fit_predict(Geometry(X)), theirs)


def test_more_clusters_than_rows_is_refused():
    with pytest.raises(DoesNotFit, match="n_clusters=400 is more than the 72 samples"):
        KMeans(400).fit(blobs(72, 3)[0])


def test_predict_places_new_rows_as_scikit_learn_does():
    X, _ = blobs(400, 50)
    ours = KMeans(9, random_state=1).fit(Geometry(X[:300]))
    theirs = cluster.KMeans(9, n_init=1, random_state=1).fit(X[:300])
    assert_array_equal(ours.predict(X[300:]), theirs.predict(X[300:]))
