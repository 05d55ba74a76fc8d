import minisom
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from samples import blobs, same_partition

from reseed import SOM, Geometry, MiniSom
from reseed.geometry.codebooks import RowCodebook
from reseed.lattice import Lattice

both_paths = pytest.mark.parametrize("gram", [True, False])


def reference(X, shape, steps, seed, sigma=None, learning_rate=0.5):
    model = minisom.MiniSom(
        *shape, X.shape[1], sigma or max(shape) / 2, learning_rate, random_seed=seed
    )
    model.pca_weights_init(X)
    model.train(X, steps, random_order=True)
    return model


def mirror_images(weights):
    return [weights, weights[::-1], weights[:, ::-1], weights[::-1, ::-1]]


@pytest.mark.parametrize(
    ("data", "shape", "settings"),
    [
        ((80, 300), (5, 5), {}),
        ((80, 300), (3, 7), {}),
        ((1700, 520), (6, 4), {}),  # more samples than the map remembers
        ((1500, 4), (8, 3), {}),
        ((20, 30), (6, 6), {}),  # more nodes than samples
        ((120, 60), (9, 8), {"sigma": 0.4, "learning_rate": 1.0}),
    ],
    ids=str,
)
@pytest.mark.parametrize("seed", [0, 1000])
def test_equals_minisom(data, shape, settings, seed):
    X, _ = blobs(*data)
    theirs = reference(X, shape, 2000, seed, **settings)
    winners = [theirs.winner(x) for x in X]
    for gram in (True, False):
        ours = SOM(shape, steps=2000, random_state=seed, **settings).fit(Geometry(X, gram=gram))
        weights = ours.cluster_centers_.reshape(*shape, -1)
        assert same_partition(ours.labels_, winners)
        assert min(abs(weights - w).max() for w in mirror_images(theirs.get_weights())) < 1e-8
        assert ours.quantization_error_ == pytest.approx(theirs.quantization_error(X), abs=1e-6)
        assert ours.topographic_error_ == pytest.approx(theirs.topographic_error(X))


@both_paths
@pytest.mark.parametrize("data", [(20, 4), (3, 5)])
def test_the_start_is_minisoms(gram, data):
    X, _ = blobs(*data)
    theirs = minisom.MiniSom(2, 3, X.shape[1])
    theirs.pca_weights_init(X)
    untrained = SOM("2x3", steps=1, learning_rate=1e-15).fit(Geometry(X, gram=gram))
    weights = untrained.cluster_centers_.reshape(2, 3, -1)
    assert min(abs(weights - w).max() for w in mirror_images(theirs.get_weights())) < 1e-9


def test_the_defaults_are_the_papers():
    X, _ = blobs(200, 70)
    theirs = reference(X, (4, 4), 20_000, 1000)
    assert same_partition(SOM(4, random_state=1000).fit_predict(X), [theirs.winner(x) for x in X])


@pytest.mark.parametrize("steps", [50, 700])
def test_the_wrapped_library_agrees(steps):
    X, _ = blobs(100, 8)
    ours, theirs = (cls("4x3", steps=steps, random_state=3).fit(X) for cls in (SOM, MiniSom))
    assert same_partition(ours.labels_, theirs.labels_)
    assert ours.measurements() == pytest.approx(theirs.measurements())


def test_both_paths_give_one_map_the_same_way_round():
    X, _ = blobs(60, 200)
    a, b = (SOM("5x4", steps=500, random_state=0).fit(Geometry(X, gram=g)) for g in (True, False))
    assert_array_equal(a.labels_, b.labels_)
    (first,), (second,) = a.outputs(), b.outputs()
    for name, array in vars(first).items():
        assert_allclose(array, getattr(second, name), rtol=1e-6)
    assert_allclose(
        first.planes.reshape(6, -1).T,
        a.cluster_centers_[:, first.plane_features],
        rtol=1e-6,
    )


def test_few_steps_are_drawn_from_all_rows_and_the_default_visits_each():
    drawn = {
        row for s in range(20) for row in SOM(steps=50)._order(100, 2, np.random.RandomState(s))
    }
    assert drawn == set(range(100))
    assert len(set(SOM()._order(30_000, 2, np.random.RandomState(0)))) == 30_000


@pytest.mark.parametrize(
    ("shape", "runner_up", "error"),
    [((2, 3), 2, 1), ((3, 2), 2, 0), ((2, 3), 4, 0), ((3, 2), 4, 1), ((2, 3), 1, 0)],
)
def test_topographic_error_follows_the_lattice(shape, runner_up, error):
    geometry = Geometry(np.zeros((1, 1)))
    weights = np.full((6, 1), 9.0)
    weights[0], weights[runner_up] = 1, 2
    model = SOM(shape)
    model._adopt(geometry, Lattice(*shape), RowCodebook(geometry, weights))
    assert (model.topographic_error_, model.quantization_error_) == (error, 1)


@both_paths
@pytest.mark.parametrize(
    "X",
    [np.ones((9, 4)), np.eye(3)[np.arange(12) % 3], np.arange(7.0)[:, None], np.eye(2, 9)],
    ids=["constant", "duplicates", "one feature", "two rows"],
)
def test_degenerate_data_gives_a_finite_map(gram, X):
    model = SOM(4, steps=300, random_state=0).fit(Geometry(X, gram=gram))
    assert np.isfinite(model.cluster_centers_).all()
    assert np.isfinite(list(model.measurements().values())).all()
    assert len(set(model.labels_)) <= len(np.unique(X, axis=0))
