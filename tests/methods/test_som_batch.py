"""The batch map, and both maps on every lattice, against plain NumPy."""

import minisom
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from samples import blobs
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from reseed import SOM, BatchSOM, Geometry, KMeans, metrics
from reseed.methods.kernels import arranging
from reseed.methods.som import start_plane

LATTICES = [
    {"lattice": kind, "toroidal": toroidal}
    for kind in ("rectangular", "hexagonal")
    for toroidal in (False, True)
]


def kernel(lattice, sigma):
    """From the nearest of a node's copies, where a torus repeats the map."""
    period = np.array([lattice.rows, lattice.columns * lattice.pitch]) * lattice.toroidal
    shifts = np.array([(i, j) for i in (-1, 0, 1) for j in (-1, 0, 1)]) * period
    apart = np.min([cdist(lattice.centres, lattice.centres + shift) for shift in shifts], axis=0)
    return np.exp(-(apart**2) / (2 * sigma**2))


def plain_arrangement(X, model):
    lattice, rng = model.lattice_, np.random.RandomState(model.random_state)
    clusters = KMeans(lattice.n_nodes, max_iter=10, random_state=rng).fit_predict(X)
    means = np.array([X[clusters == c].mean(axis=0) for c in range(lattice.n_nodes)])
    assert_array_equal(cdist(X, means).argmin(axis=1), clusters)
    sizes, nodes = np.bincount(clusters), rng.permutation(lattice.n_nodes)
    for sigma in np.geomspace(model.sigma, 1, model.epochs):
        share = kernel(lattice, sigma)[:, nodes] * sizes
        share /= share.sum(axis=1, keepdims=True)
        distances = cdist(means, share @ means, "sqeuclidean") / (1 - np.minimum(share.T, 0.5)) ** 2
        nodes = linear_sum_assignment(distances * sizes[:, None])[1]
    return nodes[clusters]


def plain_batch_map(X, model):
    lattice, rows = model.lattice_, np.arange(len(X))
    node, squared = plain_arrangement(X, model), np.ones(len(X))

    def shares(sigma):
        if not sigma:
            return 1.0 * (np.arange(lattice.n_nodes)[:, None] == node)
        spread = np.array([squared[node == own].mean() for own in node]) / squared.mean()
        return kernel(lattice, sigma)[:, node] * np.sqrt(spread + 1e-3)

    for sigma in model.schedule():
        mass = shares(sigma).sum(axis=1, keepdims=True)
        share = shares(sigma) / np.where(mass, mass, np.nan)
        distances = np.nan_to_num(cdist(X, share @ X, "sqeuclidean"), nan=np.inf)
        if sigma:
            distances /= (1 - np.minimum(share.T, 0.5)) ** 2
            squared = distances[rows, distances.argmin(axis=1)]
        node = distances.argmin(axis=1)
    last = shares(model.final_sigma_)
    return last @ X / last.sum(axis=1, keepdims=True)


@pytest.mark.parametrize("kind", LATTICES, ids=str)
@pytest.mark.parametrize("gram", [True, False])
def test_the_batch_map_is_the_plain_one(kind, gram, monkeypatch):
    monkeypatch.setattr(arranging, "EXACT_EPOCHS", 5)
    X, _ = blobs(150, 40)
    model = BatchSOM("5x4", epochs=5, sigma=2, rounds=2, random_state=1, **kind).fit(
        Geometry(X, gram=gram)
    )
    expected = plain_batch_map(X, model)
    assert_allclose(model.cluster_centers_, expected, atol=1e-9)
    best, second = cdist(X, expected).argsort(axis=1)[:, :2].T
    assert_array_equal(model.labels_, best)
    assert model.topographic_error_ == 1 - model.lattice_.touch(best, second).mean()
    assert model.quantization_error_ == pytest.approx(cdist(X, expected).min(axis=1).mean())


def online_start(X, model):
    return X.mean(axis=0) + start_plane(model.lattice_) @ Geometry(X).principal_axes


@pytest.mark.parametrize("kind", LATTICES, ids=str)
def test_the_online_map_is_the_plain_one(kind):
    X, _ = blobs(60, 5)
    model = SOM("3x4", steps=300, sigma=1.3, random_state=0, **kind).fit(X)
    rng, weights = np.random.RandomState(0), online_start(X, model)
    for step, x in enumerate(X[model._order(*X.shape, rng)]):
        decay, winner = 1 + step / 150, cdist([x], weights).argmin()
        weights += (
            0.5 / decay * kernel(model.lattice_, 1.3 / decay)[winner, :, None] * (x - weights)
        )
    assert_allclose(model.cluster_centers_, weights, atol=1e-9)


@pytest.mark.parametrize("shape", [(3, 4), (4, 5)])
def test_from_one_start_the_hexagonal_map_is_minisoms(shape):
    X, _ = blobs(60, 5)
    ours = SOM(shape, lattice="hexagonal", steps=300, random_state=0).fit(X)
    theirs = minisom.MiniSom(*shape, 5, max(shape) / 2, topology="hexagonal", random_seed=0)
    theirs.get_weights()[:] = online_start(X, ours).reshape(*shape, 5)
    theirs.train(X, 300, random_order=True)
    assert_allclose(ours.cluster_centers_, theirs.get_weights().reshape(-1, 5), atol=1e-9)


def test_it_keeps_rare_groups_as_kmeans_does_and_stays_in_order():
    X, groups = blobs(1500, 30, n_groups=10, spread=1.3)
    geometry = Geometry(X)

    def rare_coverage(models):
        capture, purity, _ = zip(
            *(metrics.class_scores(groups, m.labels_) for m in models), strict=True
        )
        return metrics.effective_coverage(np.array(capture), np.array(purity))[-4:].mean()

    maps = [BatchSOM(10, random_state=seed).fit(geometry) for seed in range(25)]
    kmeans = [KMeans(100, random_state=seed).fit(geometry) for seed in range(25)]
    online = [SOM(10, random_state=seed).fit(geometry) for seed in range(5)]
    assert rare_coverage(maps) > 0.9 * rare_coverage(kmeans) > rare_coverage(online)
    assert np.mean([model.topographic_error_ for model in maps]) < 0.1


def test_the_last_smoothing_is_narrow_where_order_is_cheap_and_wide_where_it_is_not():
    def maps(X, grid):
        return (BatchSOM(grid, final_sigma=s, random_state=0).fit(X) for s in (None, 0.85))

    X, _ = blobs(600, 2, n_groups=6, spread=0.1)
    chosen, usual = maps(X, 3)
    assert chosen.final_sigma_ < 0.85
    assert chosen.topographic_error_ <= 0.1
    assert chosen.quantization_error_ < usual.quantization_error_

    chosen, usual = maps(np.random.default_rng(0).normal(size=(3000, 6)), 12)
    assert chosen.topographic_error_ <= 0.1 < usual.topographic_error_


def test_the_greedy_layout_of_large_maps_is_about_as_good(monkeypatch):
    X, _ = blobs(600, 6)
    exact = BatchSOM(8, random_state=0).fit(X)
    monkeypatch.setattr(arranging, "MOST_EXACT", 0)
    greedy = BatchSOM(8, random_state=0).fit(X)
    assert (greedy.labels_ != exact.labels_).any()
    assert greedy.quantization_error_ == pytest.approx(exact.quantization_error_, rel=0.03)
    assert greedy.topographic_error_ < 0.1


def test_a_map_trained_on_a_sample_places_every_row_and_fits_about_as_well():
    X, _ = blobs(30_000, 4)
    some, every = (BatchSOM(5, max_samples=n, random_state=0).fit(X) for n in (5000, 30_000))
    assert_array_equal(some.labels_, cdist(X, some.cluster_centers_).argmin(axis=1))
    assert some.quantization_error_ == pytest.approx(every.quantization_error_, rel=0.03)


@pytest.mark.parametrize("gram", [True, False])
@pytest.mark.parametrize("grid", [1, 4, "1x90"])
@pytest.mark.parametrize(
    "X",
    [np.ones((9, 4)), np.eye(3)[np.arange(12) % 3], np.arange(7.0)[:, None], np.eye(2, 9)],
    ids=["constant", "duplicates", "one feature", "two rows"],
)
def test_degenerate_data_gives_a_finite_map(gram, grid, X):
    model = BatchSOM(grid, final_sigma=0.1, random_state=0).fit(Geometry(X, gram=gram))
    assert np.isfinite(model.cluster_centers_).all()
    assert np.isfinite(list(model.measurements().values())).all()
    assert len(set(model.labels_)) <= len(np.unique(X, axis=0))
