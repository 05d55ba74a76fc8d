"""Each baseline, fed from the geometry, against its library on the raw matrix."""

import hdbscan
import igraph
import leidenalg
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from samples import blobs, same_partition
from sklearn import cluster, mixture, neighbors

from reseed import GMM, HDBSCAN, SOM, Consensus, Geometry, KMeans, Leiden, Spectral, SuperSOM
from reseed.errors import DoesNotFit, ReseedError
from reseed.geometry import components
from reseed.methods import leiden, spectral
from reseed.methods.kernels.hdbscan_internals import labels_from_tree


@pytest.fixture(
    scope="module",
    params=[
        (240, 300, 2.5, True),
        (500, 70, 1.2, True),
        (500, 70, 1.2, False),
        (600, 4, 0.3, True),
    ],
    ids=str,
)
def geometry(request):
    n_samples, n_features, spread, gram = request.param
    return Geometry(blobs(n_samples, n_features, spread=spread)[0], gram=gram)


@pytest.mark.parametrize(("size", "min_samples"), [(5, None), (15, None), (10, 2)])
def test_hdbscan(geometry, size, min_samples):
    theirs = hdbscan.HDBSCAN(size, min_samples).fit_predict(geometry.X)
    assert_array_equal(HDBSCAN(size, min_samples=min_samples).fit_predict(geometry), theirs)


def test_hdbscans_private_functions_still_cut_a_tree():
    lengths = [1, 1.1, 1.2, 50, 1.3, 1.4, 1.5, 90]  # of a path through nine samples
    labels = labels_from_tree(np.column_stack([range(8), range(1, 9), lengths]), 3)
    assert same_partition(labels, [0, 0, 0, 0, 1, 1, 1, 1, -1])
    assert labels[-1] == -1


@pytest.mark.parametrize("seed", [0, 1000])
@pytest.mark.filterwarnings("ignore:Graph is not fully connected")
def test_spectral(geometry, seed):
    theirs = cluster.SpectralClustering(
        12, affinity="nearest_neighbors", n_neighbors=15, random_state=seed
    )
    ours = Spectral(12, random_state=seed).fit_predict(geometry)
    assert same_partition(ours, theirs.fit_predict(geometry.X))


def test_spectral_says_when_its_graph_has_more_components_than_clusters():
    X = np.repeat([[0.0], [100], [200]], 4, axis=0) + np.tile([[0], [1], [2.1], [3.3]], (3, 1))
    with pytest.warns(UserWarning, match="3 components, more than n_clusters=2"):
        model = Spectral(2, n_neighbors=3, random_state=0).fit(X)
    assert model.measurements() == {"graph_components": 3}


@pytest.mark.parametrize("k", [9, 40])
@pytest.mark.filterwarnings("ignore:The neighbour graph has")
def test_spectral_needs_no_solver_to_keep_components_whole(k, monkeypatch):
    monkeypatch.setattr("sklearn.manifold._spectral_embedding.eigsh", None)
    monkeypatch.setattr(spectral, "eigsh", None, raising=False)
    component = np.repeat(np.arange(40), 20)
    X = 1000.0 * component[:, None] + np.random.default_rng(0).random((800, 2))
    labels = Spectral(k, random_state=0).fit_predict(X)
    assert len(set(labels)) == k
    assert len(set(zip(component, labels, strict=True))) == 40


def test_spectrals_solver_gives_up_in_words(monkeypatch):
    monkeypatch.setattr(spectral, "MAX_RESTARTS", 1)
    with pytest.raises(ReseedError, match="did not settle"):
        Spectral(8).fit(np.random.default_rng(0).normal(size=(500, 30)))


def test_principal_axes_that_do_not_settle_still_have_the_most_variance(monkeypatch):
    monkeypatch.setattr(components, "MAX_RESTARTS", 3)
    variances = np.linspace(1, 0.99, 500)
    values, vectors = components._leading_eigenpairs(np.diag(variances), 2)
    assert_allclose([values, variances @ vectors**2], 1, atol=1e-3)


@pytest.mark.parametrize("seed", [0, 1000])
def test_gmm(geometry, seed):
    theirs = mixture.GaussianMixture(7, covariance_type="diag", random_state=seed)
    ours = GMM(7, random_state=seed).fit(geometry)
    assert_array_equal(ours.labels_, theirs.fit_predict(geometry.X))
    assert (ours.n_iter_, ours.lower_bound_) == pytest.approx((theirs.n_iter_, theirs.lower_bound_))
    assert_allclose(ours.means_, theirs.means_, atol=1e-7)
    assert_allclose(ours.covariances_, theirs.covariances_, atol=1e-7)
    assert_array_equal(ours.predict(geometry.X + 0.3), theirs.predict(geometry.X + 0.3))


def test_gmm_variances_stay_positive():
    model = GMM(2, random_state=0).fit(np.float32([[9999], [0]]))
    assert (model.covariances_ > 0).all()
    assert sorted(model.labels_) == [0, 1]


@pytest.mark.parametrize("seed", [0, 1000, 2**32 - 1])
def test_leiden(geometry, seed):
    ours = Leiden(9, random_state=seed).fit(geometry)
    links = neighbors.kneighbors_graph(geometry.X, 15).toarray()
    theirs = leidenalg.find_partition(
        igraph.Graph(len(links), np.argwhere(np.triu(links + links.T))),
        leidenalg.RBConfigurationVertexPartition,
        resolution_parameter=ours.resolution_,
        seed=seed,
    )
    assert_array_equal(ours.labels_, theirs.membership)


@pytest.mark.parametrize("target", [3, 10, 12, 70])
def test_leidens_tuning_reaches_targets_between_and_beyond_the_papers_resolutions(target):
    def count(resolution):
        return round(10 * resolution**0.5)

    assert count(leiden._tuned(count, target)) == target


@pytest.mark.parametrize(
    ("estimator", "owner", "step"),
    [(Leiden, leiden, "_tuned"), (Spectral, spectral.Spectral, "_embed")],
)
def test_work_that_needs_no_seed_is_done_once(estimator, owner, step, monkeypatch):
    calls, original = [], getattr(owner, step)
    monkeypatch.setattr(owner, step, lambda *given: calls.append(step) or original(*given))
    geometry = Geometry(blobs(100, 10)[0])
    for seed in range(3):
        estimator(4, random_state=seed).fit(geometry)
    assert calls == [step]


def test_som_super_is_k_means_on_the_maps_codebook(geometry):
    som = SOM(7, steps=1500, random_state=5).fit(geometry)
    merged = cluster.KMeans(6, n_init=20, random_state=5).fit_predict(som.cluster_centers_)
    ours = SuperSOM(6, grid=7, steps=1500, random_state=5).fit_predict(geometry)
    assert same_partition(ours, merged[som.labels_])


def test_consensus_is_the_papers_post_hoc_one(geometry):
    runs = [cluster.KMeans(8, n_init=1, random_state=s).fit(geometry.X) for s in range(1000, 1025)]
    together = sum(run.labels_[:, None] == run.labels_ for run in runs)
    theirs = cluster.AgglomerativeClustering(8, metric="precomputed", linkage="average")
    ours = Consensus(8, random_state=1000).fit_predict(geometry)
    assert same_partition(ours, theirs.fit_predict(1 - together / 25))


def test_consensus_seeds_share_no_fit(monkeypatch):
    seeds, fit = [], KMeans.fit
    monkeypatch.setattr(KMeans, "fit", lambda m, X: seeds.append(m.random_state) or fit(m, X))
    for seed in (0, 1, 999, 1000, 1001):
        Consensus(2, n_runs=4, random_state=seed).fit(np.eye(5))
    assert len(set(seeds)) == 20


def test_too_large_a_consensus_is_refused_with_its_size():
    with pytest.raises(DoesNotFit, match="50,000 samples needs 20 GB"):
        Consensus(2).fit(np.zeros((50_000, 2)))


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    "estimator",
    [Consensus(7), GMM(7), Spectral(7), Leiden(7), SuperSOM(7, grid=4, steps=99), HDBSCAN()],
    ids=lambda e: type(e).__name__,
)
def test_duplicate_rows_break_nothing(estimator):
    labels = estimator.fit_predict(blobs(3, 80)[0][np.arange(60) % 3])
    assert labels.shape == (60,)
    assert np.isfinite(list(estimator.measurements().values())).all()
