import sys

import anndata
import pandas as pd
import pytest
from scipy import sparse

import reseed
from reseed.errors import ReseedError

SMALL = {"method": "kmeans", "k": [3, 5], "seed": range(2), "name": "in memory"}


def test_every_container_gives_the_files_results(work, monkeypatch):
    frame = work.write_data(classes=["=1+1", "007", "None", "d", "e"])
    frame.index = [f"s{i}" for i in frame.index]
    work.call("run -m study=quick method=kmeans k=3,5 seed=0,1 data.path=cohort.csv")
    expected = work.table("stability", "cohort")["label_ari_mean"].tolist()

    monkeypatch.chdir(work.folder)
    X, labels, arguments = frame.drop(columns="label"), frame["label"], sys.argv[:]
    cells = anndata.AnnData(
        sparse.csr_matrix(X), frame[["label"]].rename(columns={"label": "kind"})
    )
    given = [(frame, None), (X, labels[::-1]), (cells, "kind"), (sparse.coo_array(X), list(labels))]
    for index, (data, how) in enumerate(given):
        results = reseed.run_study(data, how, **SMALL | {"name": f"in memory {index}"})
        assert results.stability["label_ari_mean"].tolist() == pytest.approx(expected)
        assert set(results.coverage["class"]) == set(labels)
        assert results.report.is_file()
    assert sys.argv == arguments
    assert cells.obs["kind"].dtype == object


def test_mistakes_are_exceptions(work, monkeypatch):
    monkeypatch.chdir(work.folder)
    frame = pd.DataFrame({"a": [1, 2, "high"], "b": [1.0, 2, 3]})
    with pytest.raises(ReseedError, match="'high' in the numeric column 'a'"):
        reseed.run_study(frame)
    with pytest.raises(ReseedError, match="2 labels for 3 samples"):
        reseed.run_study(frame, ["x", "y"])
