"""What holds for every method."""

import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from samples import blobs
from sklearn.base import clone
from sklearn.utils.estimator_checks import check_estimator

import reseed
from reseed.errors import ReseedError

ESTIMATORS = [
    reseed.KMeans(3, n_init=2),
    reseed.SOM("3x1", steps=300, sigma=0.5),
    reseed.BatchSOM("3x2", epochs=3, rounds=1),
    reseed.MiniSom("2x2", steps=100, sigma=0.9),
    reseed.SuperSOM(3, n_init=2, grid=3, steps=200),
    reseed.Consensus(3, n_runs=3),
    reseed.GMM(3),
    reseed.Spectral(5, n_neighbors=6),
    reseed.Leiden(3, n_neighbors=5),
    reseed.HDBSCAN(3),
    reseed.GeSOMTree(20, cut=1.2, join=1.2),
    reseed.GeSOMChain(20, cut=1.2, join=1.2),
    reseed.GNG(2, max_neurons=50),
    reseed.IGG(10, cut=1.1),
    reseed.GSOM(2),
    reseed.GrowingGrid(6),
]
every_method = pytest.mark.parametrize("estimator", ESTIMATORS, ids=lambda e: type(e).__name__)


def seeded(estimator, seed):
    has_seed = "random_state" in estimator.get_params()
    return clone(estimator).set_params(**{"random_state": seed} if has_seed else {})


@every_method
@pytest.mark.filterwarnings("ignore")
def test_is_a_scikit_learn_estimator(estimator):
    check_estimator(
        estimator,
        expected_failed_checks={
            "check_clustering": "a map may leave a node, and so a label, unused",
            "check_fit2d_1sample": "the refusal is in our own words",
        },
    )


@every_method
def test_equal_seeds_agree_and_different_seeds_differ(estimator):
    X = np.random.default_rng(0).uniform(size=(150, 3))
    first, again, *others = (seeded(estimator, s).fit_predict(X) for s in [0, 0, 1, 2, 3, 4])
    assert_array_equal(first, again)
    is_random = "random_state" in estimator.get_params()
    assert any((first != other).any() for other in others) == is_random


@every_method
def test_a_shared_geometry_changes_nothing(estimator):
    X, _ = blobs(120, 70)
    alone = seeded(estimator, 0).fit(X)
    for gram in (True, False):
        shared = seeded(estimator, 0).fit(reseed.Geometry(X, gram=gram))
        assert_array_equal(shared.labels_, alone.labels_)


@every_method
def test_a_model_outlives_its_data(estimator):
    if not hasattr(estimator, "predict"):
        pytest.skip("it places no new rows")
    X, _ = blobs(2000, 40)
    scratch = X.copy()
    model = seeded(estimator, 0).fit(scratch)
    scratch[:] = 0
    assert_array_equal(model.predict(X), model.labels_)

    saved = pickle.dumps(seeded(estimator, 0).fit(reseed.Geometry(X)))
    assert len(saved) < X.nbytes / 5
    assert_array_equal(pickle.loads(saved).predict(X), model.labels_)


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (reseed.KMeans(0), "k=0 is not allowed. Use a whole number from 1"),
        (reseed.KMeans(2.5), "k=2.5"),
        (reseed.KMeans(2, n_init="auto"), "n_init='auto'"),
        (reseed.KMeans(2, random_state=-1), "seed=-1"),
        (reseed.SOM("big"), "Write grid=20 or grid=12x8"),
        (reseed.SOM(400), "160,000 nodes"),
        (reseed.SOM(lattice="round"), "Use rectangular or hexagonal"),
        (reseed.BatchSOM(5, lattice="hexagonal", toroidal=True), "Use grid=5x6"),
        (reseed.MiniSom(toroidal=True), "MiniSom has no torus"),
        (reseed.SOM(sigma=0), "sigma=0 is not allowed"),
        (reseed.SOM(learning_rate=2), "at most 1"),
    ],
)
def test_a_wrong_setting_is_named(estimator, message):
    with pytest.raises(ReseedError, match=message):
        estimator.fit(np.eye(5))


def test_a_geometry_keeps_column_names():
    frame = pd.DataFrame(np.eye(3), columns=list("abc"))
    model = reseed.KMeans(2).fit(reseed.Geometry(frame))
    with pytest.raises(ValueError, match="same order"):
        model.predict(frame[list("cba")])


def test_estimators_need_neither_hydra_nor_mlflow():
    script = (
        "import sys, numpy, reseed; reseed.KMeans(2).fit(numpy.eye(4));"
        "print([name for name in ('hydra', 'mlflow') if name in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


def test_a_fit_beyond_memory_is_refused_with_its_size():
    with pytest.raises(ReseedError, match=r"SOM on 50 x 900,000,000 needs about 6,120\.0 GB"):
        reseed.SOM(20).check(50, 900_000_000)
