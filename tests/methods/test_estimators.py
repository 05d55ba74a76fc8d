"""What holds for every method."""

import ast
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from methods.discovery import every_method, seeded
from numpy.testing import assert_array_equal
from samples import blobs
from sklearn.utils.estimator_checks import check_estimator

import reseed
from reseed.errors import DoesNotFit, ReseedError, arguments_named
from reseed.outputs import Map, from_arrays, to_arrays

KEYS = {"n_clusters": "k", "n_components": "k", "n_neighbors": "neighbors", "random_state": "seed"}


@every_method
@pytest.mark.filterwarnings("ignore")
def test_is_a_scikit_learn_estimator(estimator):
    outputs = seeded(estimator, 0).fit(blobs(60, 3)[0]).outputs()
    is_map = any(isinstance(output, Map) for output in outputs)
    waived = (
        {"check_clustering": "a map may leave a node, and so a label, unused"} if is_map else {}
    )
    for check in check_estimator(estimator, expected_failed_checks=waived):
        if check["status"] == "xfail":  # the check asks more, and only this part is waived
            assert "(shapes" in str(check["exception"])  # of the labels in use, and of all


@every_method
def test_outputs_come_back_from_their_arrays(estimator):
    outputs = seeded(estimator, 0).fit(reseed.Geometry(blobs(60, 3)[0])).outputs()
    assert {*map(type, from_arrays(to_arrays(outputs)))} == {*map(type, outputs)}


@every_method
def test_equal_seeds_agree_and_different_seeds_differ(estimator):
    X = np.random.default_rng(0).uniform(size=(150, 4))

    def result(seed):  # a method that counts clusters finds one here with every seed
        model = seeded(estimator, seed).fit(X)
        counted = [own for own in model.outputs() if not isinstance(own, Map)]
        return [model.labels_.tolist(), *(own.tolist() for own in to_arrays(counted).values())]

    first, again, *others = map(result, [0, 0, 1, 2, 3, 4])
    assert first == again
    is_random = "random_state" in estimator.get_params()
    assert any(first != other for other in others) == is_random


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
    coordinates = 8 * len(X) * getattr(model, "n_components_", 0)  # to find the nearest sample
    assert len(saved) - coordinates < X.nbytes / 2
    assert_array_equal(pickle.loads(saved).predict(X), model.labels_)


@pytest.mark.parametrize(
    ("estimator", "message"),
    [
        (reseed.KMeans(0), "n_clusters=0 is not allowed. Use a whole number from 1"),
        (reseed.KMeans(2.5), "n_clusters=2.5"),
        (reseed.KMeans(2, n_init="auto"), "n_init='auto'"),
        (reseed.KMeans(2, random_state=-1), "random_state=-1"),
        (reseed.GMM(6), "n_components=6 is more than the 5 samples. Set n_components to 5"),
        (reseed.Leiden(n_neighbors=5), "n_neighbors=5 takes at least 6 samples"),
        (reseed.Consensus(None), "needs n_clusters"),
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


@every_method
def test_a_refusal_names_the_argument_or_the_key_that_stands_for_it(estimator):
    for argument in estimator.get_params(deep=False):
        wrong = seeded(estimator, 0).set_params(**{argument: -1})
        with pytest.raises(ReseedError, match=f"^{argument}=-1 "):
            wrong.check(100, 5)
        with (
            arguments_named(KEYS),
            pytest.raises(ReseedError, match=f"^{KEYS.get(argument, argument)}=-1 "),
        ):
            wrong.check(100, 5)


def test_a_warning_names_the_keys_too():
    X = np.repeat([[0.0], [100], [200]], 3, axis=0) + np.tile([[0], [1], [2.1]], (3, 1))
    with arguments_named(KEYS), pytest.warns(UserWarning, match="k=2.* Raise neighbors or k"):
        reseed.Spectral(2, n_neighbors=3).fit(X)


def test_a_misfit_keeps_cause_and_remedy_apart_between_processes():
    with pytest.raises(DoesNotFit) as caught:
        reseed.KMeans(9).check(5, 2)
    error = pickle.loads(pickle.dumps(caught.value))
    assert error.cause == "n_clusters=9 is more than the 5 samples."
    assert error.remedy == "Set n_clusters to 5 or less."
    assert str(error) == f"{error.cause} {error.remedy}"


def test_no_method_chooses_between_the_gram_matrix_and_rows():
    geometrys_own = {"gram", "uses_gram", "gram_is_affordable", "MAX_GRAM_SAMPLES"}
    naming = {ast.Attribute: "attr", ast.keyword: "arg", ast.alias: "name"}
    for file in Path(reseed.methods.__file__).parent.rglob("*.py"):
        nodes = [node for node in ast.walk(ast.parse(file.read_bytes())) if type(node) in naming]
        assert not {getattr(node, naming[type(node)]) for node in nodes} & geometrys_own, file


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
