"""New samples get the study's preprocessing, and teach it nothing."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from reseed import data
from reseed.cache import Cache
from reseed.data import cleaning
from reseed.data.table import Table
from reseed.errors import ReseedError
from reseed.records import numbered

COUNTS = np.random.default_rng(0).poisson(np.arange(1, 9), (40, 8)).astype(float)
GENES = np.array(["A", "B", "C", "D", "E", "F", "G", "A"])


@pytest.fixture
def study(tmp_path):
    def load(values=COUNTS, **steps):
        pd.DataFrame(values, columns=GENES).to_csv(tmp_path / "study.csv", index=False)
        return data.load({"path": tmp_path / "study.csv"} | steps, Cache(tmp_path / "cache"))

    return load


def prepared(dataset, values, features=GENES, **options):
    table = Table(values.copy(), numbered(values.shape[0]), np.array(features))
    dataset.recipe.apply(table, **options)
    return table.values


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize(
    "steps",
    [
        {},
        {"normalize": True, "log": True, "top_features": 5, "pca": 3},
        {"clip": [1, 6], "standardize_samples": True, "scale": "robust", "unit_length": True},
    ],
    ids=str,
)
def test_a_few_shuffled_rows_come_out_as_they_did_in_the_study(
    study, steps, container, monkeypatch
):
    dataset, order = study(**steps), [3, 0, 6, 1, 7, 2, 5, 4]
    monkeypatch.setattr(cleaning, "MAX_FLOAT64_CELLS", 0)  # so that a sparse matrix stays sparse
    values = container(np.column_stack([COUNTS[:3, order], [1000] * 3]))
    assert_allclose(prepared(dataset, values, [*GENES[order], "new"]), dataset.X[:3], atol=1e-5)


def test_features_of_one_name_are_told_apart_by_their_neighbours(study):
    dataset = study(scale=False)
    assert_allclose(prepared(dataset, COUNTS[:1, ::-1], GENES[::-1]), COUNTS[:1])


def test_gaps_get_the_studys_medians(study):
    gappy = COUNTS.copy()
    gappy[0, 1] = np.nan
    dataset = study(gappy, scale=False)
    gappy[0, 2] = np.nan
    assert prepared(dataset, gappy[:1])[0, 1:3].tolist() == np.nanmedian(gappy, 0)[1:3].tolist()


@pytest.mark.parametrize("container", [np.asarray, sparse.csr_array])
def test_absent_features_are_named_or_filled(study, container):
    dataset, kept = study(scale=False), [0, 1, 4, 5, 6, 7]
    with pytest.raises(ReseedError, match="lack 2 of the study's 8 features: 'C', 'D'"):
        prepared(dataset, container(COUNTS[:, kept]), GENES[kept])
    with pytest.warns(UserWarning, match="medians stand in for 2"):
        filled = prepared(dataset, container(COUNTS[:, kept]), GENES[kept], fill_absent=True)
    assert_allclose(filled[5], np.where(np.isin(range(8), kept), COUNTS[5], np.median(COUNTS, 0)))


def test_only_the_features_that_count_are_needed(study):
    without_b = np.delete(COUNTS, 1, axis=1), np.delete(GENES, 1)
    dataset = study(top_features=3)
    assert_allclose(prepared(dataset, *without_b), dataset.X)
    with pytest.raises(ReseedError, match="'B'"):
        prepared(study(top_features=3, normalize=True), *without_b)


def test_gaps_count_only_in_the_features_that_count(study):
    dataset, gappy = study(top_features=3, missing="refuse"), COUNTS[:3].copy()
    gappy[0, 1] = gappy[2, dataset.recipe.learned["kept"]] = np.nan
    table = Table(gappy, numbered(3), GENES)
    assert dataset.recipe.apply(table).missing_share.tolist() == [0, 0, 1]
    assert_allclose(table.values[:2], dataset.X[:2])


@pytest.mark.parametrize("empty", [2, 8])
def test_nameless_data_may_keep_the_empty_column_that_the_study_left_out(tmp_path, empty):
    np.save(tmp_path / "study.npy", values := np.insert(COUNTS, empty, np.nan, axis=1))
    dataset = data.load({"path": tmp_path / "study.npy"}, Cache(tmp_path / "cache"))
    assert_allclose(prepared(dataset, values, numbered(9)), dataset.X)


def test_features_that_are_called_1_2_3_are_matched_by_name(tmp_path):
    np.save(tmp_path / "study.npy", COUNTS)
    dataset = data.load({"path": tmp_path / "study.npy"}, Cache(tmp_path / "cache"))
    assert_allclose(prepared(dataset, COUNTS[:, ::-1], numbered(8)[::-1]), dataset.X)


def test_what_cannot_be_matched_is_refused(study):
    with pytest.raises(ReseedError, match="lack all 8"):
        prepared(study(), COUNTS, np.char.lower(GENES), fill_absent=True)
    with pytest.raises(ReseedError, match="had 8 features, and these samples have 7"):
        prepared(study(), COUNTS[:, :7], numbered(7))
    with pytest.raises(ReseedError, match="more often than in the study: 'B'"):
        prepared(study(), COUNTS[:, [*range(8), 2]], [*GENES, "B"])
