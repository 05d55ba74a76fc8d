import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from samples import blobs, same_partition
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse.csgraph import connected_components
from sklearn.metrics import adjusted_rand_score

from benchmarks import plain
from reseed import GNG, GSOM, IGG, Consensus, Geometry, GeSOMChain, GeSOMTree, GrowingGrid
from reseed.data import shapes
from reseed.methods import growing_maps
from reseed.methods.growing import gas, graph
from reseed.methods.growing.competition import present
from reseed.methods.kernels.voting import dissolve_unsupported, merge_by_majority

SPLITTING = [GeSOMTree(40), GeSOMChain(40), GNG(), IGG(30)]
MAPS = [GSOM(4), GrowingGrid(12)]


def each(models):
    return pytest.mark.parametrize("model", models, ids=lambda model: type(model).__name__)


def edge_set(weights, linked):
    """Whatever the order of the neurons."""
    return {frozenset(map(tuple, weights[edge].round(8))) for edge in np.argwhere(linked)}


@each(SPLITTING + MAPS)
@settings(max_examples=8)
@given(
    n=st.integers(2, 90), d=st.integers(1, 3), seed=st.integers(0, 99), digits=st.integers(-1, 3)
)
def test_invariants_hold_after_every_epoch(model, n, d, seed, digits):
    samples = blobs(n, d, spread=0.1, seed=seed)[0].round(digits)  # coarse rounding gives ties
    for weights, linked in model._grow(samples, np.random.RandomState(seed)):
        assert np.isfinite(weights).all()
        assert linked.shape == (len(weights), len(weights))
        assert_array_equal(linked, linked.T)
        assert not linked.diagonal().any()
        n_parts, parts = connected_components(linked)
        assert_array_equal(graph.components(linked), parts)
        if isinstance(model, GeSOMTree | GeSOMChain):
            assert linked.sum() // 2 == len(weights) - n_parts
        most = {GeSOMChain: 2, IGG: 4, GSOM: 4, GrowingGrid: 4}.get(type(model), np.inf)
        assert linked.sum(axis=1).max() <= most


def test_an_epoch_equals_the_plain_one():
    samples, _ = blobs(200, 3)
    weights, linked = samples[:12].copy(), np.zeros((12, 12), bool)
    for a, b in [(0, 1), (1, 2), (2, 3), (3, 4), (1, 5), (5, 0), (7, 8), (9, 10), (10, 11)]:
        graph.set_link(linked, a, b, True)
    expected = dict(enumerate(weights.copy()))
    links = {a: set(np.flatnonzero(row)) for a, row in enumerate(linked)}
    wins, _ = plain.present(samples[::-1], expected, links, 0.3, 0.9)
    order = np.arange(200)[::-1].copy()
    activity = present(samples, order, weights, graph.kernel_by_hops(linked, 0.9), 0.3)
    assert activity.wins.tolist() == list(wins.values())
    assert_allclose(weights, list(expected.values()))


@each(
    [GeSOMTree(30), GeSOMChain(30), GeSOMTree(30, cut=1.8, join=2), GeSOMChain(30, cut=2, join=3)]
)
@pytest.mark.parametrize("seed", range(3))
def test_a_gesom_equals_the_plain_one(model, seed):
    samples, _ = blobs(250, 2, spread=0.15, seed=seed)
    *_, (weights, linked) = model._grow(samples, np.random.RandomState(seed))
    expected, links = plain.gesom(model, samples, np.random.RandomState(seed))
    assert_allclose(weights, list(expected.values()), atol=1e-9)
    assert_array_equal(linked, [[b in links[a] for b in expected] for a in expected])


@pytest.mark.parametrize("max_age", [3, 50])
def test_the_gas_equals_the_plain_one(max_age):
    samples, _ = blobs(4000, 3, spread=0.3)
    ours = gas.Gas.start(samples[:2], 25)
    gas.adapt(ours, samples, np.arange(len(samples)), max_age, True)
    assert edge_set(*ours.network()) == edge_set(*plain.gng(samples[:2], samples, 25, max_age))


def test_maps_grow_by_interpolation():
    grid = np.array([[0.0, 1, 5], [4, 2, 6]])[..., None]
    assert_allclose(growing_maps._doubled(grid)[:, 0, 0], [-1, 1, 3, 5])
    assert_allclose(growing_maps._with_line_inserted(grid, 1)[..., 0], [[0, 1, 3, 5], [4, 2, 4, 6]])
    assert_allclose(growing_maps._with_line_inserted(grid, 0)[1, :, 0], [2, 1.5, 5.5])


@each([GSOM(16), GrowingGrid(200)])
def test_predict_gives_the_labels_even_where_spare_nodes_coincide(model):
    X = blobs(3, 4)[0][np.arange(30) % 3]
    assert_array_equal(model.fit_predict(X), model.predict(X))


def test_a_growing_grid_takes_the_shape_of_its_data():
    strip = np.random.default_rng(0).uniform(size=(1000, 2)) * [8, 1]
    model = GrowingGrid(100, random_state=0).fit(strip)
    assert max(model.lattice_.shape) > 3 * min(model.lattice_.shape)
    assert model.topographic_error_ < 0.05


@each(SPLITTING + MAPS)
def test_units_origin_and_a_rotation_onto_exact_coordinates_change_nothing(model):
    X, _ = blobs(60, 200, spread=0.6)
    labels = model.set_params(random_state=0).fit_predict(Geometry(X, gram=False))
    neurons, plotted = model.cluster_centers_, model.history_.growth.neurons
    assert_array_equal(model.fit_predict(Geometry(X)), labels)
    assert_allclose(model.cluster_centers_, neurons, atol=1e-8)
    assert_allclose(model.history_.growth.neurons, plotted, atol=1e-4)
    assert_array_equal(model.fit_predict(1e-6 * X + 0.01), labels)


def test_a_sample_belongs_to_the_nearest_multi_prototype():
    X = shapes.volumes().values
    model = GeSOMChain(random_state=0).fit(X)
    gaps = [np.linalg.norm(X[:, None] - own, axis=2).min(axis=1) for own in model.multi_prototypes_]
    assert_array_equal(np.argmin(gaps, axis=0), model.labels_)
    _, chain = model.outputs()
    distances, borders = chain.distances, chain.borders
    assert (len(distances), borders.sum()) == (
        len(model.cluster_centers_) - 1,
        model.n_clusters_ - 1,
    )


@pytest.mark.parametrize("make", [shapes.volumes, shapes.mixed])
def test_the_trees_consensus_finds_the_five_shapes(make):
    table = make()
    labels = Consensus(None, base=GeSOMTree(), random_state=1000).fit_predict(table.values)
    assert len(set(labels)) == 5
    assert adjusted_rand_score(table.labels, labels) > 0.99


@pytest.mark.parametrize("kind", ["normal", "uniform"])
def test_the_trees_consensus_finds_one_cluster_where_there_is_one(kind):
    X = getattr(np.random.default_rng(0), kind)(size=(1000, 2))
    assert set(Consensus(None, base=GeSOMTree(), random_state=1000).fit_predict(X)) == {0}


@pytest.mark.parametrize("seed", range(5))
def test_merging_by_majority_is_average_linkage_on_all_samples(seed):
    rng = np.random.default_rng(seed)
    truth, sizes = rng.integers(4, size=(30, 1)), rng.integers(1, 6, 30)
    ballots = np.where(
        rng.random((30, 1001)) < rng.uniform(0, 0.6, (30, 1)),
        rng.integers(4, size=(30, 1001)),
        truth,
    )
    expected = fcluster(
        linkage(np.repeat(ballots, sizes, 0), "average", "hamming"), 0.5 - 1e-7, "distance"
    )
    assert same_partition(
        np.repeat(merge_by_majority(ballots.astype(np.int32), sizes), sizes), expected
    )


def test_a_border_sliver_is_dissolved_and_a_small_true_cluster_is_not():
    # Sample 5 follows either side, and samples 11 and 12 are always apart.
    votes = np.array([[0] * 5 + [side] + [1] * 5 + [2, 2] for side in (0, 0, 1, 1, 1)]).T
    groups = np.array([0] * 5 + [3] + [1] * 5 + [2, 2])
    assert dissolve_unsupported(votes, groups).tolist() == [0] * 5 + [1] * 6 + [2, 2]


@pytest.mark.parametrize("kind", [GeSOMTree, GeSOMChain])
def test_the_default_cut_falls_where_samples_are_scarce_and_a_given_one_holds(kind):
    scarce, ample = zip(kind.rules.cuts, kind.rules.joins, strict=True)
    rng = np.random.default_rng(0)
    wide, narrow = rng.normal(size=(40, 500)), rng.normal(size=(40, 2))
    for model, X, expected in [
        (kind(2), wide, scarce),
        (kind(2), narrow @ wide[:2], ample),  # wide, and yet two-dimensional
        (kind(2, cut=3), wide, (3, ample[1])),
        (kind(2, cut=2.6, join=2.6), narrow, (2.6, 2.6)),
    ]:
        assert (model.fit(X).cut_, model.join_) == expected


def test_the_defaults_part_a_small_wide_cohort_and_leave_noise_whole():
    noise, groups = np.random.default_rng(0).normal(size=(60, 1000)), np.arange(60) % 2
    cohort = noise + 0.42 * groups[:, None]

    def found(X, **settings):
        return Consensus(None, n_runs=9, base=GeSOMTree(**settings), random_state=0).fit_predict(X)

    assert same_partition(found(cohort), groups)
    assert set(found(cohort, cut=3.4)) == set(found(noise)) == {0}
