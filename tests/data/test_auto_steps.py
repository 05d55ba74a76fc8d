"""Steps that are left at `auto` follow the values, and a setting is always obeyed."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from reseed.data.table import Table
from reseed.data.variability import dispersions
from reseed.errors import Unclear

RNG = np.random.default_rng(0)
COUNTS = RNG.poisson(RNG.lognormal(0, 1.5, 300) * RNG.uniform(1, 3, (60, 1))).astype(float)
TOTALS = COUNTS.sum(axis=1, keepdims=True)
LOGGED = np.log1p(1e4 * COUNTS / TOTALS)
SINGLE_CELL = {"assay": "single_cell"}


@pytest.mark.parametrize(
    ("values", "settings", "expected", "note"),
    [
        (COUNTS, {}, np.log2(np.median(TOTALS) * COUNTS / TOTALS + 1), "are counts"),
        (COUNTS[:, :50], {}, np.log2(COUNTS[:, :50] + 1), "are counts"),
        (COUNTS, {"log": False}, COUNTS, ""),
        (COUNTS, {"log": True}, np.log2(COUNTS + 1), ""),
        (COUNTS, {"normalize": False}, np.log2(COUNTS + 1), "are counts"),
        (1e6 * COUNTS / TOTALS, {}, np.log2(1e6 * COUNTS / TOTALS + 1), "orders of magnitude"),
        (LOGGED, {}, LOGGED, ""),
        (np.log2(COUNTS // 4 + 1), SINGLE_CELL, np.log2(COUNTS // 4 + 1), "logged already"),
        (COUNTS, SINGLE_CELL, LOGGED / np.log(2), ""),
        (np.expm1(LOGGED), SINGLE_CELL, LOGGED / np.log(2), ""),
        (LOGGED, SINGLE_CELL, LOGGED, "logged already"),
        (LOGGED - 1, SINGLE_CELL, LOGGED - 1, "partly negative"),
        (LOGGED, SINGLE_CELL | {"log": True}, np.log2(LOGGED + 1), "logged again"),
    ],
    ids=range(13),
)
def test_counts_are_logged_once(read_arrays, values, settings, expected, note):
    data = read_arrays({"X": values}, **settings)
    assert_allclose(data.X, expected)
    assert note in " ".join(data.notes)


@pytest.mark.parametrize("ceiling", [1, 2, 7, 255])
def test_flags_genotypes_ratings_and_pixels_are_not_counts(read_arrays, ceiling):
    values = RNG.integers(0, ceiling + 1, (60, 300)) * (COUNTS > 1)
    assert_array_equal(read_arrays({"X": values}).X, values)


def test_a_decision_finds_the_runs_of_the_same_setting(read_arrays):
    decided = read_arrays({"X": COUNTS})
    assert decided.matrix_key == read_arrays({"X": COUNTS}, normalize=True, log=True).matrix_key


def test_variable_genes_are_chosen_allowing_for_the_mean(read_arrays):
    rng = np.random.default_rng(1)
    means = np.tile(np.geomspace(0.1, 20, 1000), (400, 1))
    markers = np.arange(50, 350, 10)  # faint, and on in a tenth of the cells
    means[:40, markers] *= 15
    arrays = {"X": rng.poisson(means), "features": np.arange(1000)}

    def found(**settings):
        kept = read_arrays(arrays, **SINGLE_CELL, top_features=50, **settings).features
        return np.isin(markers, kept.astype(int)).sum()

    assert found() >= 28
    assert found(standardize_samples=True) == found(standardize_samples=True, top_by="variance")
    assert found(top_by="variance") < 20


def test_dispersions_equal_a_plain_computation():
    genes = pd.DataFrame(np.expm1(LOGGED)).loc[:, lambda frame: frame.sum() > 0]
    level, dispersion = np.log1p(genes.mean()), np.log(genes.var() / genes.mean())
    bins = dispersion.groupby(pd.cut(level, 20), observed=True)
    plain = ((dispersion - bins.transform("mean")) / bins.transform("std")).fillna(1)
    assert_allclose(dispersions(Table.of_matrix(LOGGED, "X"))[genes.columns], plain)


@pytest.mark.parametrize(
    "gappy", [np.where(COUNTS > 2, LOGGED, np.nan), np.where(COUNTS, COUNTS, np.nan)]
)
def test_blanks_that_may_be_zeros_are_a_question(read_arrays, gappy):
    with pytest.raises(Unclear, match=r"are blank(.|\n)*data.missing=zero"):
        read_arrays({"X": gappy})
    data = read_arrays({"X": gappy}, missing="zero", log=False)
    assert_array_equal(data.X, np.nan_to_num(gappy))
    new = Table.of_matrix(gappy[:2].copy(), "X")
    assert data.recipe.apply(new).missing_share.tolist() == [0, 0]
    assert_array_equal(new.values, data.X[:2])
