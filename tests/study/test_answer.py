"""From runs to a recommendation, rare groups and markers."""

import shutil

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal

from reseed import metrics

pytestmark = pytest.mark.usefixtures("unrendered_figures")

DATA = "data.path=cohort.csv"


def write(work, X):
    frame = pd.DataFrame(X, [f"s{i}" for i in range(len(X))]).add_prefix("gene")
    frame.rename_axis("id").to_csv(work.folder / "cohort.csv")


def answers(work):
    return work.table("recommendation", "cohort").set_index("purpose")["answer"].to_dict()


def test_every_method_gets_the_same_subsample_and_a_deterministic_one_its_seeds(work):
    work.write_data()
    work.call(f"run -m method=kmeans,hdbscan k=5 subsample=1,0.8 'seed=range(3)' {DATA}")
    drawn = [run for run in work.runs("cohort") if "subsample" in run.data.params]
    assert (len(drawn), len(work.runs("cohort"))) == (6, 10)
    seen = {}
    for run in drawn:
        own = work.assignments(run) != metrics.LEFT_OUT
        assert own.sum() == 72
        assert_array_equal(seen.setdefault(run.data.params["seed"], own), own)
    assert len({own.tobytes() for own in seen.values()}) == 3

    work.call("report")
    stability = work.table("stability", "cohort").set_index("config")
    assert stability.loc["min_cluster_size=5", "status"] == "deterministic"
    assert stability.loc["min_cluster_size=5 subsample=0.8", "pairs"] == 3
    trust = work.table("trust", "cohort").set_index("config")
    assert trust.loc["min_cluster_size=5", "judged_against"] == "3 runs with subsample=0.8"
    assert "subsample" not in answers(work)["reproducibility"]
    assert "found, medium, fine" in work.call(f"run method=kmeans k=Found {DATA}", status=2).err
    assert "subsample=2 is not" in work.call(f"run subsample=2 {DATA}", status=2).err
    assert (
        "the 72 samples" in work.call(f"run method=kmeans k=80 subsample=0.8 {DATA}", status=2).err
    )


def test_a_planted_group_is_listed_with_its_marker_and_the_clusters_are_counted(work):
    rng, groups = np.random.default_rng(0), np.repeat([0, 1, 2, 3], [500, 300, 190, 10])
    write(work, rng.normal(size=(1000, 8)) + 12 * np.eye(8)[groups])
    work.call(f"run -m method=kmeans,gap k=3,9 max_k=10 'seed=range(4)' {DATA} data.scale=false")
    work.call("report")
    assert work.table("rare_group_samples", "cohort").query("group == 3")["id"].tolist() == [
        f"s{i}" for i in range(990, 1000)
    ]
    markers = work.table("markers", "cohort").query("groups == 'Candidate rare groups'")
    assert markers["feature"].iloc[0] == "gene3"
    assert answers(work)["number of clusters"] == "3"
    assert answers(work)["rare classes"] != "kmeans k=3"
    tree = work.table("tree", "cohort")
    assert (tree["parent"].nunique(), tree["child"].nunique(), tree["samples"].sum()) == (
        3,
        9,
        1000,
    )


def test_a_gaussian_has_no_clusters_and_no_rare_groups(work):
    rng = np.random.default_rng(0)
    write(work, rng.normal(size=(400, 6)) @ rng.normal(size=(6, 6)))
    work.call(f"run -m method=kmeans,gap k=9,25 max_k=10 'seed=range(5)' {DATA}")
    work.call("report")
    assert answers(work)["number of clusters"] == answers(work)["rare classes"] == "none found"


def test_in_a_flat_gaussian_only_a_planted_group_is_rare(work):
    rng = np.random.default_rng(3)
    X = rng.normal(size=(300, 2)) @ rng.normal(size=(2, 2))
    X[:8] = 0.2 * X[:8] + 5 * X.std(axis=0)
    write(work, X)
    sweep = "method=kmeans,gap capacity=25,50,100 max_k=10 'seed=range(6)'"
    work.call(f"run -m {sweep} {DATA}")
    work.call("report")
    assert answers(work)["number of clusters"] == "none found"
    assert work.table("rare_group_samples", "cohort")["id"].tolist() == [f"s{i}" for i in range(8)]


def test_markers_are_genes_and_outlive_the_data(work, monkeypatch, tmp_path):
    work.write_data(classes=None)
    sweep = "method=kmeans,som_batch capacity=4 lattice=hexagonal toroidal=true seed=0,1"
    work.call(f"run -m {sweep} {DATA} data.pca=3")
    work.call("report config=kmeans")
    before = work.table("markers", "cohort")
    assert before["feature"].str.startswith("gene").all()

    shutil.move(work.folder / "cohort.csv", work.folder / "moved.csv")
    monkeypatch.setenv("RESEED_CACHE_DIR", str(tmp_path / "empty cache"))
    work.call("report config=[kmeans,som_batch]")
    assert work.table("markers", "cohort").equals(before)
    assert "has moved or changed" in (work.folder / "reports/cohort/index.html").read_text()
    work.call("report config=som_batch data.path=moved.csv")
    assert work.table("markers", "cohort")["groups"][0].endswith("toroidal=true")
    assert "'config=kmeans k=4'" in work.call("report config=gmm", status=2).err


def test_quick_follows_the_data_and_a_plain_export_gives_the_answer(work):
    rng, groups = np.random.default_rng(0), np.repeat([0, 1, 2], [120, 73, 7])
    write(work, rng.normal(size=(200, 8)) + 12 * np.eye(8)[groups])
    shown = work.call(f"run study=quick method=auto,gmm {DATA} data.scale=false").out
    assert "3 clusters, which are reliable" in shown
    assert "gmm k=3" in shown
    assert answers(work)["number of clusters"] == "3"
    work.call("export out=clusters.csv")
    exported = pd.read_csv(work.folder / "clusters.csv")
    assert_array_equal(exported["cluster"], groups)
    assert_array_equal(exported["rare_group"].fillna(-1), np.where(groups == 2, 2, -1))
    assert work.table("splits", "cohort")["apart"][:2].all()


def test_no_clusters_is_an_answer_that_can_be_exported(work):
    write(work, np.random.default_rng(0).normal(size=(100, 5)))
    assert "No clusters" in work.call(f"run method=auto {DATA}").out
    work.call("export out=clusters.csv")
    assert set(pd.read_csv(work.folder / "clusters.csv")["cluster"]) == {0}


def test_a_near_trivial_partition_is_never_the_answer(work):
    X = np.random.default_rng(0).normal(size=(200, 10))
    X[:4] += 50
    write(work, X)
    sweep = "method=kmeans k=2,9 subsample=1,0.8 'seed=range(4)'"
    work.call(f"run -m {sweep} {DATA} data.scale=false")
    work.call("report")
    assert answers(work)["reproducibility"] == "kmeans k=2"
    assert answers(work)["answer"] == "Nothing here is reliable: the best guess has 9 clusters"
    assert answers(work)["number of clusters"] == "9, the best of those tried"
