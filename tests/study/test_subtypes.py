from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from samples import same_partition
from scipy.cluster.hierarchy import fcluster, linkage

import reseed
from reseed import refitting
from reseed.analysis import answer, nulls
from reseed.report.subtypes import verdict

pytestmark = pytest.mark.usefixtures("unrendered_figures")

SMALL = "run -m study=subtypes 'seed=range(10)' data.path=cohort.csv"


def write_cohort(work, shift):
    """Correlated features, along which any method finds repeatable cuts."""
    rng, groups = np.random.default_rng(0), np.arange(36) % 3
    X = rng.normal(size=(36, 4)) @ rng.normal(size=(4, 30)) + rng.normal(size=(36, 30))
    X += shift * rng.normal(size=(3, 30))[groups]
    pd.DataFrame(X).add_prefix("gene").assign(label=groups).to_csv(
        work.folder / "cohort.csv", index=False
    )
    return X, groups


def test_planted_subtypes_beat_the_null_which_is_computed_once(work, monkeypatch):
    X, groups = write_cohort(work, shift=5)
    out = work.call(f"{SMALL} method=hierarchical linkage=average k=2,3,4 data.scale=false").out
    page = (work.folder / "reports/cohort/index.html").read_text()
    assert all("k = 3 beats the null best." in text for text in (out, page))
    samples = work.table("subtype_samples", "cohort")
    assert same_partition(samples.query("k == 3")["cluster"].to_numpy(), groups)

    drawn, joined = np.zeros((2, 36, 36))
    for seed in range(10):
        rows = reseed.geometry.Draw(0.8, 1, seed).indices(36, 30)[0]
        labels = fcluster(linkage(X[rows], "average", "correlation"), 4, "maxclust")
        drawn[np.ix_(rows, rows)] += 1
        joined[np.ix_(rows, rows)] += labels[:, None] == labels
    shares = joined[pairs := np.triu(drawn, 1) > 0] / drawn[pairs]
    row = work.table("subtypes", "cohort").set_index("k").loc[4]
    assert row["pac"] == pytest.approx(((shares > 0.1) & (shares < 0.9)).mean())
    assert row["area"] == pytest.approx(1 - shares.mean())

    monkeypatch.chdir(work.folder)
    monkeypatch.delattr(refitting, "refit")
    assert reseed.load("cohort").subtypes.best.k == 3

    work.call("run method=auto data.path=cohort.csv data.scale=false")
    both = reseed.load("cohort")
    opinions = both.recommendation["reasons"][0]
    assert "A second opinion, from hierarchical k=3" in opinions
    assert "The two agree on 100% of the samples." in opinions
    auto = both.count_estimator
    lump = replace(auto, typical=replace(auto.typical, partition=np.zeros(36, int)))
    chosen = answer.choose(replace(both, count_estimator=lump), both.subtypes)
    assert chosen.configuration.method == "hierarchical"


def test_a_model_from_subsamples_places_the_samples_that_its_run_left_out(work, monkeypatch):
    X, _ = write_cohort(work, shift=5)
    monkeypatch.chdir(work.folder)
    first, second = (reseed.geometry.Draw(0.8, 1, seed).indices(36, 30)[0] for seed in (0, 1))
    X[np.setdiff1d(second, first)[0]] *= 10  # which changes no correlation
    pd.DataFrame(X).add_prefix("gene").to_csv("cohort.csv", index=False)
    sweep = "run method=hierarchical k=3 subsample=0.8 seed=0,1"
    work.call(f"{sweep} data.path=cohort.csv data.scale=false")
    exported = reseed.export("cohort")
    seen = exported.clusters["cluster"].notna()
    placed = reseed.predict(exported.model, "cohort.csv")
    assert placed["cluster"][seen].tolist() == exported.clusters["cluster"][seen].tolist()


def test_no_k_beats_the_null_without_subtypes_and_other_sweeps_have_no_null(work, monkeypatch):
    write_cohort(work, shift=0)
    monkeypatch.chdir(work.folder)
    sweep = "run -m method=kmeans subsample=0.8 'seed=range(10)' data.path=cohort.csv"
    assert "without subtypes" not in work.call(f"{sweep} k=2,4").out
    work.call(f"{sweep} k=3")
    assert verdict(reseed.load("cohort").subtypes)[0] == "No k from 2 to 4 beats the null."


@pytest.mark.parametrize("shape", [(12, 40), (40, 3)])
def test_a_null_has_the_mean_and_covariance_of_the_data(shape):
    X = np.random.default_rng(0).exponential(size=shape)
    first, second = nulls.rotations(X, 2)
    assert_allclose(first.mean(axis=0), X.mean(axis=0))
    assert_allclose(np.cov(first.T), np.cov(X.T), atol=1e-12)
    assert not np.allclose(first, second)


def test_of_forty_alike_data_sets_one_beats_the_rest_however_many_tests_there_are():
    scores = np.random.default_rng(0).exponential(size=(40, 27))
    counts = np.ones(scores.shape, bool)
    least = [nulls.p_values(np.roll(scores, -first, 0), counts).min() for first in range(40)]
    assert_allclose(np.sort(least), np.arange(1, 41) / 40)
    scores[0, :2], counts[0, 1] = 100, False
    assert nulls.p_values(scores, counts)[:2].tolist() == [1 / 40, 1]
