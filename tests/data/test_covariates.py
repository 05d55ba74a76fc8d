"""Annotations travel with the cohort, and `data.batch` corrects. The data is synthetic."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

from reseed.data.alternatives import alternatives
from reseed.data.layout.roles import is_technical
from reseed.errors import ReseedError

RNG = np.random.default_rng(0)
FRAME = pd.DataFrame(
    {
        "id": [f"m{i // 3}_{i % 3}" for i in range(24)],
        "a": RNG.normal(size=24),
        "b": RNG.normal(size=24),
        "plate": np.arange(24) % 2 + 7,
        "age": RNG.uniform(20, 80, 24).round(1),
        "sex": list("FM?") * 8,
        "primary_site": list("xy") * 12,
    }
)


def covariates(data):
    return {own.name: own for own in data.record().covariates}


def test_technical_and_named_annotations_are_kept_and_are_no_features(read):
    assert list(covariates(read(FRAME.to_csv(index=False)))) == ["plate"]
    data = read(FRAME.to_csv(index=False), covariates=["age", "s*"])
    found = covariates(data)
    assert data.features.tolist() == ["a", "b"]
    assert_allclose(found["age"].values, FRAME["age"])
    assert (found["plate"].levels, found["sex"].levels) == (("7", "8"), ("F", "M"))
    assert found["sex"].codes[:3].tolist() == [0, 1, -1]


def test_a_pattern_takes_numeric_columns_from_the_features(read):
    data = read(FRAME.rename(columns={"b": "qc_rin"}).to_csv(index=False), covariates=["qc_*"])
    assert "qc_rin" in covariates(data)
    assert "qc_rin" not in data.features


def test_a_name_is_technical_if_its_subject_is():
    assert all(map(is_technical, ["sequencing_batch", "donor_id", "orig.ident", "Plate 2"]))
    assert not any(map(is_technical, ["patient_diagnosis", "mouse_genotype", "study_arm"]))


def test_a_second_table_may_have_covariates_and_no_labels(read, tmp_path):
    FRAME[::-1].drop(columns=["a", "b"]).to_csv(tmp_path / "more.csv", index=False)
    content = FRAME[["id", "a", "b"]].to_csv(index=False)
    data = read(content, label_file=tmp_path / "more.csv", covariates="age")
    assert data.labels is None
    assert_allclose(covariates(data)["age"].values, FRAME["age"])
    assert covariates(data)["plate"].codes[:2].tolist() == [0, 1]


def test_totals_of_counts_and_shares_of_gaps_are_covariates(read_arrays):
    counts = RNG.poisson(RNG.lognormal(0, 1.5, 200), (30, 200)).astype(float)
    totals = covariates(read_arrays({"X": counts}))["total counts"]
    assert_array_equal(totals.values, counts.sum(axis=1))
    counts[0, :20] = np.nan
    assert_allclose(
        covariates(read_arrays({"X": counts}))["share of missing values"].values[:2], [0.1, 0]
    )


@pytest.mark.parametrize("group", ["prefix", "_", True, "id"])
def test_groups_from_the_ids(read, group):
    assert_array_equal(
        read(FRAME.to_csv(index=False), group=group).record().units, np.arange(24) // 3
    )


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"covariates": "sx"}, "no annotation 'sx' for data.covariates. Did you mean 'sex'"),
        ({"batch": "sex"}, "These samples have no 'sex': 'm0_2'"),
        ({"batch": "age"}, "values for 24 samples"),
        ({"batch": "plate", "label": "plate"}, "holds the labels, so it cannot also be data.batch"),
        ({"group": "-"}, "does not part the samples"),
    ],
)
def test_mistakes_are_named(read, settings, message):
    with pytest.raises(ReseedError, match=message):
        read(FRAME.to_csv(index=False), **settings)


def two_batches(n_features, share_of_own_type):
    """Three shared types, which the batch moves each in its own way, and one that is its own."""
    rng, batch = np.random.default_rng(1), np.repeat([0, 1], 200)
    shares = [(1 - share_of_own_type) / 3] * 3 + [share_of_own_type]
    types = np.r_[rng.choice(3, 200), rng.choice(4, 200, p=shares)]
    centres, moves = rng.normal(size=(2, 4, n_features)) * 12 / n_features**0.5
    shift = 2 * centres[0, ::-1] + moves[types] / 3
    return (
        centres[types] + batch[:, None] * shift + rng.normal(size=(400, n_features)),
        types,
        batch,
    )


@pytest.mark.parametrize(("n_features", "share"), [(20, 0.1), (120, 0.1), (120, 0.6)])
def test_correction_joins_the_batches_and_keeps_a_type_that_only_one_has(
    read_arrays, n_features, share
):
    X, types, batch = two_batches(n_features, share)

    def ari(**settings):
        data = read_arrays({"X": X, "batch": batch}, scale=True, **settings)
        return adjusted_rand_score(types, KMeans(4, n_init=5, random_state=0).fit_predict(data.X))

    assert ari(batch="batch") > 0.98
    assert ari() < 0.8


def test_a_random_batch_changes_no_value(read_arrays):
    X, _, batch = two_batches(120, 0.1)
    data = read_arrays({"X": X, "batch": RNG.permutation(batch)}, batch="batch")
    assert_array_equal(data.X, X)
    assert "well mixed already" in " ".join(data.notes)


def test_other_batches_are_another_representation_of_the_same_cohort(read_arrays):
    X, _, batch = two_batches(20, 0.1)
    first, second = (
        read_arrays({"X": X, "batch": b}, batch="batch") for b in (batch, np.roll(batch, 9))
    )
    assert first.cohort == second.cohort
    assert first.representation != second.representation
    assert_array_equal(first.measured, X)


@pytest.mark.parametrize(
    ("units", "settings", "expected"),
    [
        ([1] * 8, {"scale": True}, [{"scale": False}]),
        ([1] * 7 + [1000], {"scale": True}, [{"scale": "robust"}]),
        (
            [1] * 900,
            {"top_features": 300, "pca": 35},
            [{"scale": True}, {"top_features": 150}, {"top_features": 600}, {"pca": 20}],
        ),
    ],
)
def test_sensible_alternatives(read_arrays, units, settings, expected):
    data = read_arrays({"X": RNG.normal(size=(40, len(units))) * units}, **settings)
    assert list(alternatives(data)) == expected
