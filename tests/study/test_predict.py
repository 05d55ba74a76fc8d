"""What a model gives away, and what it does with samples that are not like the study's."""

import re
import resource
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir
from functools import partial

import anndata
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from samples import blobs
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits
from workspace import Workspace

import reseed
from reseed.errors import ReseedError
from reseed.geometry import Draw, Geometry, Subset


def save(work, X):
    frame = pd.DataFrame(X, [f"s{i}" for i in range(len(X))]).add_prefix("gene")
    frame.rename_axis("id").to_csv(work.folder / "cohort.csv")


def exported(work, X, command, **options):
    save(work, X)
    work.call(f"run {command} data.path=cohort.csv")
    with chdir(work.folder):
        return reseed.export(model=work.folder / "model.npz", overwrite=True, **options)


def counts(n_samples, seed=0):
    rng = np.random.default_rng(seed)
    rates = np.exp(rng.normal(size=(4, 300)) + rng.normal(size=300))
    return rng.poisson(rates[rng.integers(4, size=n_samples)] * rng.uniform(1, 3, (n_samples, 1)))


@pytest.mark.parametrize(
    ("X", "command"),
    [
        (np.random.default_rng(0).permutation(load_digits().data)[:1200], "method=kmeans k=10"),
        (blobs(500, 400, spread=0.5)[0], "method=hdbscan"),
        (blobs(500, 30, spread=0.5)[0], "method=gmm k=5 data.scale=false"),
        (counts(600), "method=leiden k=4 data.log=true data.pca=10"),
    ],
    ids=["digits", "wide", "mixture", "components"],
)
def test_only_samples_unlike_the_studys_get_no_cluster(work, X, command):
    (own, fresh), rng = np.array_split(X.astype(float), 2), np.random.default_rng(1)
    result = exported(work, own, command)
    clusters = result.clusters["cluster"]
    kept = clusters.map(clusters.value_counts()) >= 5
    assert_array_equal(reseed.predict(result.model, own)["cluster"][kept], clusters[kept])
    assert (reseed.predict(result.model, fresh)["cluster"] == -1).mean() < 0.02

    noise = rng.uniform(own.min(), own.max(), (20, X.shape[1]))
    one_wild = np.where(np.arange(X.shape[1]) == 20, [[1e12], [np.inf]], fresh[0])
    unlike = np.vstack([0 * own[0], 0 * own[0] - 9999, 1000 * fresh[:20], one_wild, noise])
    placed = reseed.predict(result.model, np.vstack([fresh[:1], unlike]))
    assert (placed["cluster"] == -1).tolist() == [False] + [True] * len(unlike)
    assert placed["nearest"].isin(clusters[kept]).all()
    assert placed["distance"][3] > 2 * placed["distance"][0]


def test_a_sample_with_most_values_missing_keeps_its_row_and_gets_no_cluster(work):
    X = blobs(90, 10, spread=0.3)[0]
    result = exported(work, X, "method=kmeans k=3")
    X[0, :2] = X[1, :6] = X[2] = np.nan
    save(work, X[:4])
    out = work.call("predict model=model.npz data.path=cohort.csv").out
    assert "most values missing get cluster -1: 's1', 's2'" in out
    placed, own = pd.read_csv(work.folder / "cohort-clusters.csv"), result.clusters["cluster"]
    assert placed["cluster"].tolist() == [own[0], -1, -1, own[3]]
    assert placed["distance"].isna().tolist() == [False, True, True, False]


def test_distance_is_to_the_nearest_prototype(work):
    X = blobs(90, 5, spread=0.3)[0]
    result = exported(work, X, "method=kmeans k=3 data.scale=false")
    centres = reseed.KMeans(3, random_state=1000).fit(X).cluster_centers_
    assert reseed.predict(result.model, X)["distance"].tolist() == pytest.approx(
        cdist(X, centres).min(axis=1)
    )


@pytest.mark.parametrize("method", ["kmeans k=5", "gmm k=5", "hdbscan", "leiden k=5", "gng"])
def test_a_model_holds_no_sample(work, method):
    X = blobs(80, 40, n_groups=3, spread=0.4)[0]
    X[0] += 30
    result = exported(work, X, f"method={method}")
    model = np.load(result.model)
    scaled = (X - model["recipe_centre"]) / model["recipe_spread"]
    for name in ("prototypes", "envelope_means"):
        assert cdist(model[name], scaled).min() > 0.1
    same = (reseed.predict(result.model, X)["cluster"] == result.clusters["cluster"]).sum()
    assert f"places {same} of the run's 80 samples as the run did." in " ".join(result.notes)
    assert same > 60


@pytest.mark.parametrize("steps", ["", "data.pca=5", "data.pca=5 data.scale=false"])
def test_no_mean_spread_or_axis_betrays_a_withheld_sample(work, steps):
    X, models = blobs(80, 30, n_groups=3, spread=0.2)[0], []
    for seed in range(2):
        X[0] = 1000 * np.random.default_rng(seed).choice([-1, 1], 30) * np.arange(1, 31)
        result = exported(work, X, f"method=kmeans k=2 {steps}")
        assert "clusters of under 5 samples: 1 of 2, with 1 of" in " ".join(result.notes)
        placed = reseed.predict(result.model, X)
        assert placed["cluster"].tolist() == [-1, *result.clusters["cluster"][1:]]
        assert "leaves out the study's smallest clusters (1 of" in placed.attrs["notes"][-1]
        models.append(dict(np.load(result.model)))
    learned = {"recipe_centre", "recipe_spread", "recipe_origin", "recipe_axes", "prototypes"}
    for name in learned.intersection(models[0]):
        assert_allclose(models[0][name], models[1][name], atol=1e-8)


def test_a_model_has_too_few_axes_to_span_its_samples(work):
    result = exported(work, blobs(30, 200, n_groups=2)[0], "method=kmeans k=2 data.pca=50")
    assert len(np.load(result.model)["recipe_axes"]) == 6
    assert "places 30 of the run's 30" in " ".join(result.notes)


def test_one_wild_sample_in_a_cluster_does_not_let_noise_pass(work):
    X = blobs(300, 50, spread=0.3)[0]
    X[0] *= 1e6
    result = exported(work, X, "method=leiden k=4 data.scale=false")
    noise = np.random.default_rng(0).normal(3, 1.5, (50, 50))
    assert (reseed.predict(result.model, noise)["cluster"] == -1).all()
    assert (reseed.predict(result.model, X)["cluster"] != -1).all()


def test_a_model_of_single_samples_is_made_only_when_asked_for(work):
    X = blobs(12, 4)[0]
    result = exported(work, X, "method=kmeans k=10")
    assert (result.model, "keep_samples=true" in result.notes[-1]) == (None, True)
    result = exported(work, X, "method=kmeans k=10", keep_samples=True, device="torch")
    assert_array_equal(reseed.predict(result.model, X)["cluster"], result.clusters["cluster"])


@pytest.mark.parametrize("gram", [True, False])
@pytest.mark.parametrize("wild", [np.s_[7], np.s_[7, 2]], ids=["row", "cell"])
def test_one_wild_value_does_not_blur_the_other_samples(gram, wild):
    X = blobs(300, 6, spread=0.3)[0]
    X[wild] = 1e10
    whole = Geometry(X, gram=gram)
    for geometry in (whole, Subset(whole, Draw(0.9))):
        model = reseed.KMeans(6, random_state=0).fit(geometry)
        assert_array_equal(model.predict(geometry.X), model.labels_)
        assert_array_equal(cdist(geometry.X, model.cluster_centers_).argmin(axis=1), model.labels_)


def test_equal_samples_are_never_parted(work):
    X = np.repeat(np.eye(3), 30, axis=0)
    for model in (reseed.Leiden(9), reseed.Spectral(9), reseed.Consensus(9, n_runs=3)):
        labels = model.set_params(random_state=0).fit_predict(X)
        assert_array_equal(labels, labels[::30].repeat(30))
    for rows, steps in (
        (np.ones((40, 3)), ""),
        (np.outer(np.arange(1, 41) / 7, [1, 2, 3]), "data.normalize=true data.log=true"),
    ):
        save(work, rows)
        error = work.call(f"run study=quick data.path=cohort.csv {steps}", status=2).err
        assert "All 40 samples have the same values" in error


@pytest.mark.parametrize("naming", ["default index", "shuffled index", "sample column"])
def test_a_frame_has_the_same_ids_in_export_and_predict(work, monkeypatch, naming):
    monkeypatch.chdir(work.folder)
    frame = pd.DataFrame(blobs(40, 4, n_groups=2, spread=0.2)[0]).add_prefix("gene")
    if naming == "shuffled index":
        frame = frame.sample(frac=1, random_state=0)
    if naming == "sample column":
        frame["Sample"] = [f"s{i}" for i in frame.index]
    (work.folder / "two.yaml").write_text("sweeps: [{method: kmeans, k: 2}]")
    reseed.run_study(frame, study="two.yaml")
    result, columns = reseed.export(), ["id", "cluster"]
    assert reseed.predict(result.model, frame)[columns].equals(result.clusters[columns])
    assert result.clusters.index.equals(frame.index)


def test_labels_whose_index_and_position_disagree_are_refused(work, monkeypatch):
    monkeypatch.chdir(work.folder)
    X, y = blobs(40, 4)
    frame, order = pd.DataFrame(X), np.random.default_rng(0).permutation(40)
    for samples, labels in (
        (frame.iloc[order], pd.Series(y[order])),
        (frame, pd.Series(y).iloc[order]),
        (frame, dict(zip(order, y[order], strict=True))),
        (anndata.AnnData(X)[order], pd.Series(y[order])),
    ):
        with pytest.raises(ReseedError, match=r"different orders.*labels\.to_numpy\(\)"):
            reseed.run_study(samples, labels, method="kmeans")
    for samples in (frame, frame.add_prefix("s", axis=0)):
        with pytest.raises(ReseedError, match="none of the samples' ids"):
            reseed.run_study(samples, pd.Series(y).add_prefix("t"), method="kmeans")


@pytest.fixture(scope="module")
def cells(tmp_path_factory):
    work = Workspace(tmp_path_factory.mktemp("cells"))
    stored = anndata.AnnData(blobs(60, 4)[0], uns={"ballast": np.zeros(2 * 10**6)})
    stored.write_h5ad(work.folder / "cells.h5ad")
    work.call("run method=kmeans k=2 data.path=cells.h5ad")
    return work


def test_exports_into_one_h5ad_take_turns(cells, monkeypatch):
    monkeypatch.chdir(cells.folder)
    write = anndata.io.write_elem
    monkeypatch.setattr(anndata.io, "write_elem", lambda *given: time.sleep(0.3) or write(*given))
    export = partial(reseed.export, out="cells.h5ad", model=False)
    with ThreadPoolExecutor() as threads:
        list(threads.map(lambda prefix: export(prefix=prefix), ["first", "second"]))
    assert {"first_cluster", "second_cluster"} <= set(anndata.read_h5ad("cells.h5ad").obs)


def test_a_kill_or_a_full_disk_leaves_the_h5ad_as_it_was_and_no_copy(cells, monkeypatch):
    path, command = cells.folder / "cells.h5ad", "export out=cells.h5ad prefix=x model=false"
    before, files = path.read_bytes(), set(cells.folder.iterdir())
    killed = (
        "import os, reseed.cli; os.fsync = os.replace = lambda *_: os.kill(os.getpid(), 9)"
        "; reseed.cli.main()"
    )
    cells.spawn(command, status=-9, program=["-c", killed])
    limit = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (len(before) + 100,) * 2)
    monkeypatch.setattr(subprocess, "Popen", partial(subprocess.Popen, preexec_fn=limit))
    assert re.fullmatch(r"Error: Cannot write .* Free some space.*\n", cells.spawn(command, 2).err)
    assert (path.read_bytes(), set(cells.folder.iterdir())) == (before, files)
