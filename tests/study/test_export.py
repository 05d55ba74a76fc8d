"""Export, predict, and the tutorial that walks through them."""

import re
import shutil
from pathlib import Path

import anndata
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse
from workspace import TESTS

import reseed
from reseed.errors import ReseedError
from reseed.models import model

DATA = "data.path=cohort.csv"


def read(work, name):
    return pd.read_csv(work.folder / name, dtype={"id": str})


def test_every_kind_of_model_gives_its_runs_assignments_without_the_study(work, monkeypatch):
    frame = work.write_data(shape=(120, 12)).rename_axis("id")
    frame.iloc[3, 2] = np.nan
    frame.to_csv(work.folder / "cohort.csv")
    methods = ["kmeans", "som", "som_batch", "som_super", "gmm", "hdbscan", "spectral", "gng"]
    steps = "data.log=true data.top_features=10 data.pca=6"
    work.call(f"run -m method={','.join(methods)} k=5 grid=4 steps=300 {DATA} {steps}")
    work.call(
        f"run method=consensus k=4 n_runs=3 subsample=0.8 subsample_features=0.5 {DATA} {steps}"
    )
    runs = {run.data.params["method"]: work.assignments(run) for run in work.runs("cohort")}
    for method in runs:
        export = f"export config={method} model={method}.npz out={method}.csv keep_samples=true"
        assert re.search(r"places (\d+) of the run's \1 samples", work.call(export).out)

    frame.sample(frac=1, axis=1, random_state=0).to_csv(work.folder / "shuffled.csv")
    frame.drop(columns="label").T.to_csv(work.folder / "turned.tsv", sep="\t")
    (work.folder / "cohort.csv").unlink()
    shutil.rmtree(work.folder / "mlruns")
    monkeypatch.setenv("RESEED_CACHE_DIR", str(work.folder / "empty cache"))
    for method, assignments in runs.items():
        seen = assignments != -2
        assert_array_equal(read(work, f"{method}.csv")["cluster"][seen], assignments[seen])
        for file in ("shuffled.csv", "turned.tsv"):
            work.call(f"predict model={method}.npz data.path={file} out=placed.csv overwrite=true")
            assert_array_equal(read(work, "placed.csv")["cluster"][seen], assignments[seen])
        in_memory = reseed.predict(work.folder / f"{method}.npz", frame.iloc[[7], ::-1])
        assert in_memory["cluster"][7] == read(work, "placed.csv")["cluster"][7]

    frame.drop(columns=frame.columns[:3]).to_csv(work.folder / "partial.csv")
    partial = "predict model=kmeans.npz data.path=partial.csv"
    assert re.search(r"lack \d of .* 'gene[012]'", work.call(partial, status=2).err)
    assert "medians stand in" in work.call(f"{partial} fill=true").out
    assert len(read(work, "partial-clusters.csv")) == 120


def test_an_h5ad_gets_columns_and_keeps_all_else(work, monkeypatch):
    frame = work.write_data()
    obs = pd.DataFrame({"kind": frame.pop("label").to_numpy()}, [f"cell{i}" for i in frame.index])
    cells = anndata.AnnData(sparse.csr_matrix(frame), obs, uns={"note": "mine"})
    cells.write_h5ad(work.folder / "cells.h5ad")
    cells[::-2].copy().write_h5ad(work.folder / "some.h5ad")
    work.call("run -m method=kmeans k=4 'seed=range(4)' subsample=1,0.8 data.path=cells.h5ad")
    monkeypatch.chdir(work.folder)
    exported = reseed.export()
    table = exported.clusters.set_index("id")
    assert table["consistency"].dropna().between(0, 1).all()
    for file in ("cells.h5ad", "cells.h5ad", "some.h5ad"):
        work.call(f"export out={file}")
        saved = anndata.read_h5ad(file)
        own = table.loc[saved.obs_names]
        assert saved.obs["reseed_cluster"].tolist() == own["cluster"].astype(str).tolist()
        assert_array_equal(saved.obs["reseed_consistency"], own["consistency"])
        assert (cells[saved.obs_names].X != saved.X).nnz == 0
        assert (saved.uns["note"], saved.obs["kind"].nunique()) == ("mine", 5)
    work.call("export out=cells.h5ad prefix=other")
    assert {"reseed_cluster", "other_cluster"} < set(anndata.read_h5ad("cells.h5ad").obs)
    anndata.AnnData(obs=obs.add_suffix("_row")).write_h5ad("own.h5ad")
    assert "'kind_row', with other" in work.call("export out=own.h5ad prefix=kind", status=2).err
    assert reseed.predict(exported.model, cells)["cluster"].tolist() == table["cluster"].tolist()


def test_no_file_of_the_users_is_overwritten_and_ids_stay_text(work, monkeypatch):
    frame = work.write_data()
    frame.set_axis(["=1+1", "007", *(f"s{i}" for i in range(88))]).rename_axis("id").to_csv(
        work.folder / "cohort.csv"
    )
    original = (work.folder / "cohort.csv").read_bytes()
    work.call(f"run method=kmeans k=3 {DATA}")
    work.call("export out=mine.csv")
    work.call("export out=mine.csv")
    edited = (work.folder / "mine.csv").read_text("utf-8").replace(",0,", ",T cell,")
    (work.folder / "mine.csv").write_text(edited, "utf-8")
    assert "overwrite=true" in work.call("export out=mine.csv", status=2).err
    assert (work.folder / "mine.csv").read_text("utf-8") == edited
    for key in ("out", "model"):
        assert "exists" in work.call(f"export {key}=cohort.csv", status=2).err
    assert (work.folder / "cohort.csv").read_bytes() == original
    work.write_data("nameless.csv")
    work.call("run method=kmeans k=3 data.path=nameless.csv")
    anndata.AnnData(np.zeros((90, 1))).write_h5ad(work.folder / "from 0.h5ad")
    assert "cannot be matched" in work.call("export name=nameless 'out=from 0.h5ad'", status=2).err
    anndata.AnnData(obs=pd.DataFrame(index=[*map(str, range(2, 92))])).write_h5ad(
        work.folder / "2.h5ad"
    )
    assert "cannot be matched" in work.call("export name=nameless out=2.h5ad", status=2).err
    work.store.client.delete_experiment(work.store.experiment("nameless").id)
    assert ".csv or .h5ad" in work.call("export out=clusters.xlsx", status=2).err

    (work.folder / "cohort.csv").unlink()
    monkeypatch.setenv("RESEED_CACHE_DIR", str(work.folder / "empty cache"))
    assert "No new model is saved" in work.call("export").out
    assert read(work, "exports/cohort/kmeans-k-3/clusters.csv")["id"][:2].tolist() == [
        "'=1+1",
        "007",
    ]


def test_a_file_that_is_no_model_of_this_version_is_refused(work, monkeypatch):
    work.write_data()
    work.call(f"run method=kmeans k=3 {DATA}")
    with monkeypatch.context() as later:
        later.setattr(model, "FORMAT", model.FORMAT + 1)
        work.call("export model=later.npz")
    np.savez(work.folder / "pickled.npz", reseed_model=np.array([print]))
    (work.folder / "cut.npz").write_bytes((work.folder / "later.npz").read_bytes()[:900])
    problems = {"later": "Upgrade", "pickled": "not a model", "cut": "damaged", "no": "Cannot read"}
    for name, message in problems.items():
        with pytest.raises(ReseedError, match=message):
            reseed.predict(work.folder / f"{name}.npz", np.eye(6))


def test_the_tutorial_runs(work, monkeypatch):
    monkeypatch.chdir(work.folder)
    page = (TESTS.parent / "docs/tutorial.md").read_text("utf-8")
    for language, block in re.findall(r"```(python|bash)\n(.*?)```", page, re.DOTALL):
        if language == "python":
            exec(block, {})
        for command in block.replace("\\\n", "").splitlines() if language == "bash" else []:
            work.call(command.partition("  #")[0].removeprefix("reseed "))
    assert Path("reports/wine/index.html").exists()
    assert work.table("recommendation", "wine")["answer"].iloc[-1] == "3"
    assert (len(read(work, "clusters.csv")), len(read(work, "new-clusters.csv"))) == (168, 10)
