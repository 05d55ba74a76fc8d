"""Other people's methods, and their clusters."""

from contextlib import chdir

import anndata
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.cluster import BisectingKMeans
from sklearn.preprocessing import scale

import reseed

pytestmark = pytest.mark.usefixtures("unrendered_figures")

DATA = "data.path=cohort.csv"
OWN_CLASS = """
class Sign:
    def __init__(self, feature=0):
        self.feature = feature

    def fit(self, X):
        self.labels_ = ["up" if x > 0 else "down" for x in X[:, self.feature]]
        X[:] = 0
"""


def test_a_yaml_file_joins_a_sweep(work):
    X = scale(work.write_data().drop(columns="label"))
    (work.folder / "sign_method.py").write_text(OWN_CLASS)
    (work.folder / "sign.yaml").write_text("_target_: sign_method.Sign\nfeature: 0")
    (work.folder / "bisect.yaml").write_text("_target_: sklearn.cluster.BisectingKMeans")
    work.call(f"run -m method=sign.yaml,bisect.yaml,kmeans feature=0,1 capacity=4 seed=0,1 {DATA}")
    runs = {run.info.run_name: run for run in work.runs("cohort")}
    assert len(runs) == 6
    assert_array_equal(work.assignments(runs["sign feature=1"]), X[:, 1] > 0)
    expected = BisectingKMeans(4, random_state=1).fit_predict(X)
    assert_array_equal(work.assignments(runs["bisect k=4 seed=1"]), expected)

    work.call(f"run method=consensus base=bisect.yaml k=3 n_runs=3 subsample=0.8 {DATA}")
    assert "bisect k=4: 90 samples in 4 clusters" in work.call("export config=bisect").out


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("mine.yaml", "threshold: 3", "must name a class"),
        ("mine.yaml", "_target_: sklearn.cluster.Brich", "Cannot load sklearn.cluster.Brich"),
        ("mine.yaml", "_target_: sklearn.cluster.Birch\ntreshold: 1", "Did you mean 'threshold'"),
        ("mine.yaml", "_target_: [", "Cannot read the method"),
        ("kmeans.yaml", "_target_: sklearn.cluster.KMeans", "another name"),
    ],
)
def test_a_mistake_in_a_method_file_is_named(work, file, text, message):
    (work.folder / file).write_text(text)
    assert message in work.call(f"run method={file}", status=2).err


def test_imported_columns_are_judged_as_runs_are(work):
    frame = work.write_data().set_axis([f"s{i}" for i in range(90)])
    frame.rename_axis("id").to_csv(work.folder / "cohort.csv")
    work.call(f"run -m method=kmeans k=3 seed=0,1,2 {DATA}")
    runs = sorted(work.runs("cohort"), key=lambda run: run.data.params["seed"])
    made = {f"seed {i}": work.assignments(run) for i, run in enumerate(runs)}
    named = frame["label"].replace({"a": "=T cell", "e": np.nan})
    columns = pd.DataFrame(made | {"named": named, "depth": frame["gene0"]}, frame.index)[::-1]
    columns.to_csv(work.folder / "seurat.csv")
    anndata.AnnData(obs=columns).write_h5ad(work.folder / "scanpy.h5ad")

    for _ in range(2):
        work.call("import file=seurat.csv 'columns=seed *' method=seurat replicates=true")
    with chdir(work.folder):
        assert len(reseed.import_clusters("scanpy.h5ad", "nam*", method="scanpy")) == 1
    assert "holds no clusters" in work.call("import file=seurat.csv columns=depth", status=2).err
    assert "'named'" in work.call("import file=seurat.csv", status=2).err

    work.call("report")
    table = work.table("stability", "cohort").set_index("method")
    scores = ["runs", "ari_mean", "label_nmi_mean"]
    assert table.loc["seurat", scores].tolist() == pytest.approx(
        table.loc["kmeans", scores].tolist()
    )
    assert table.loc["scanpy", "label_ari_mean"] == 1
    work.call("export config=scanpy out=named.csv model=false")
    assert set(pd.read_csv(work.folder / "named.csv")["cluster"].dropna()) == {"'=T cell", *"bcd"}
