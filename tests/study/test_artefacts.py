"""Batches, repeated measurements and choices, from a table to the report and the export.

The data is synthetic.
"""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

import reseed
from reseed.cache import digest

pytestmark = pytest.mark.usefixtures("unrendered_figures")


@pytest.fixture
def cells(work, monkeypatch):
    """Two types, each measured in two batches that lie farther apart than the types do."""
    monkeypatch.chdir(work.folder)
    rng, kind, batch = np.random.default_rng(0), np.arange(120) % 2, np.arange(120) // 60
    X = rng.normal(size=(120, 8)) + np.repeat(np.column_stack([6 * kind, 9 * batch]), 4, axis=1)
    frame = pd.DataFrame(X).add_prefix("g").add_prefix("c", axis=0).rename_axis("id")
    frame = frame.assign(label=np.array(["T", "B"])[kind], batch=np.array(["may", "june"])[batch])
    frame.to_csv("cells.csv")
    return frame


def page(work, name):
    return (work.folder / "reports" / name / "index.html").read_text()


def test_a_batch_is_flagged_unasked_then_corrected_and_the_two_are_compared(work, cells):
    sweep = "run -m method=kmeans seed=range(5) data.path=cells.csv data.scale=false"
    out = " ".join(work.call(f"{sweep} k=4 name=raw").out.split())
    assert "4 clusters, which are stable on the whole, but 4 follow 'batch'" in out
    work.call("export name=raw out=raw.csv model=false")
    assert pd.read_csv("raw.csv")["flag"].tolist() == ("batch=" + cells["batch"]).tolist()
    table = reseed.load("raw").covariates
    assert table[["value", "chance", "flagged"]].drop_duplicates().to_numpy().tolist() == [
        [1, 0.5, True]
    ]

    out = " ".join(work.call(f"{sweep} k=2 data.batch=batch name=fixed").out.split())
    assert "No cluster follows 'batch'" in out
    assert "Uncorrected, they give 2 clusters, of which 2 follow it" in out
    work.call("export name=fixed out=fixed.csv model=model.npz")
    fitted = pd.read_csv("fixed.csv")["cluster"]
    assert adjusted_rand_score(cells["label"], fitted) == 1

    assert digest("may").encode() not in (work.folder / "model.npz").read_bytes()
    assert reseed.predict("model.npz", cells)["cluster"].tolist() == fitted.tolist()
    later = cells.replace({"batch": {"june": "july"}}).rename(columns={"batch": "Batch"})
    assert set(reseed.predict("model.npz", later)["cluster"]) == {-1}
    work.call("export name=fixed out=again.csv model=exact.npz keep_samples=true")
    placed = reseed.predict("exact.npz", later)
    assert placed["cluster"].tolist() == [*fitted[:60], *[-1] * 60]
    assert "cannot correct a new batch" in " ".join(placed.attrs["notes"])
    unstated = reseed.predict("model.npz", cells.drop(columns="batch"))
    assert unstated["cluster"].tolist() == fitted.tolist()
    assert "cannot correct a new batch" in " ".join(unstated.attrs["notes"])

    work.call("report name=[raw,fixed]")
    html = page(work, "raw+fixed")
    assert html.index("fixed is better, by 0.50") < html.index("The answer for")
    assert "raw splits fixed&#39;s cluster" in html
    verdict = work.table("verdict", "raw+fixed").set_index("purpose")
    assert verdict.loc["Matching the labels", "better"] == "fixed"
    assert reseed.compare("raw", "fixed").mapping["samples"].tolist() == [30] * 4


def test_rows_without_ids_are_not_matched_across_data_sets(cells):
    X = cells.iloc[:, :8].to_numpy()
    for name, rows in (("forwards", X), ("backwards", X[::-1])):
        reseed.run_study(rows, method=reseed.KMeans(2), seed=[0, 1, 2], name=name)
    with pytest.raises(reseed.ReseedError, match="rows cannot be matched"):
        reseed.compare("forwards", "backwards")


def test_a_batch_of_nearly_all_flags_only_the_cluster_of_the_rest(cells):
    kind = np.repeat([0, 1, 2, 3], [300, 300, 300, 20])
    X = np.random.default_rng(0).normal(size=(920, 4)) + 30 * np.eye(4)[kind]
    batch = np.where(kind == 3, "late", "main")
    result = reseed.run_study(X, covariates={"batch": batch}, method=reseed.KMeans(4), seed=[0, 1])
    assert result.covariates.query("flagged")["level"].tolist() == ["late"]


def test_labels_that_cannot_be_told_from_the_batch(cells):
    result = reseed.run_study(
        cells.iloc[:, :8].to_numpy(),
        cells["batch"].to_numpy(),
        covariates={"run": cells["batch"].str.upper().to_numpy()},
        data={"batch": "run"},
        method=reseed.KMeans(2),
        seed=0,
    )
    text = result.report.read_text()
    assert "cannot be told apart" in text
    assert "With and without correction for run" in text


def test_subsamples_take_whole_mice_and_a_rare_group_says_how_many_it_spans(work, monkeypatch):
    monkeypatch.chdir(work.folder)
    rng, mouse = np.random.default_rng(0), np.arange(300) // 10
    X = rng.normal(size=(300, 6)) + 12 * (mouse[:, None] == 4) - 8 * (mouse[:, None] >= 15)
    pd.DataFrame(X, [f"m{m}_{i}" for i, m in enumerate(mouse)]).add_prefix("p").to_csv("mice.csv")
    sweep = "run -m method=auto seed=0,1,2 subsample=1,0.8 data.path=mice.csv"
    assert "rare group 2 spans 1" in " ".join(work.call(f"{sweep} data.group=prefix").out.split())
    for run in (run for run in work.runs("mice") if "group" in run.data.params):
        left_out = np.bincount(mouse, work.assignments(run) == -2)
        assert sorted(left_out) == [0] * 24 + [10] * 6
    rare = reseed.load("mice").rare_groups
    assert rare[["size", "groups_spanned", "flag"]].to_numpy().tolist() == [[10, 1, "id prefix=m4"]]
    assert "6 runs, 3 already done" in work.call(sweep).out


@pytest.fixture
def faint_split(work, monkeypatch):
    """Four types. Only features of little variance part the last two."""
    monkeypatch.chdir(work.folder)
    rng, kind = np.random.default_rng(0), np.arange(160) % 4
    loud = rng.normal(size=(160, 12)) + 8 * rng.normal(size=(3, 12))[np.minimum(kind, 2)]
    faint = 0.1 * (rng.normal(size=(160, 6)) + 9 * (kind[:, None] == 3))
    pd.DataFrame(np.hstack([loud, faint])).add_prefix("g").to_csv("types.csv", index=False)
    return kind


def test_the_split_that_depends_on_a_choice_is_named_with_that_choice(work, faint_split):
    work.call("run -m method=auto data.path=types.csv data.top_features=12,18 data.pca=8,10")
    work.call("report")
    work.call("export out=clusters.csv model=false")
    samples = pd.read_csv("clusters.csv")
    a, b = sorted(samples["cluster"][2:4])
    html = page(work, "types")
    assert f"With data.top_features=12, clusters {a} and {b} become one." in html
    assert "data.top_features matters most" in html
    assert samples["choices_jaccard"].tolist() == np.where(faint_split < 2, 1, 0.5).tolist()
    table = work.table("choices", "types")
    assert table.groupby("choice")["survives"].sum().to_dict() == {
        "data.pca=10": 4,
        "data.top_features=12": 2,
        "data.pca=10 data.top_features=12": 2,
    }


def test_quick_tries_other_preprocessing_and_keeps_it_out_of_its_tables(work, faint_split):
    work.call("run study=quick method=auto data.path=types.csv data.scale=false")
    result = reseed.load("types")
    assert result.choices["choice"].unique().tolist() == ["data.scale=true"]
    assert [c.title for c in result.configurations] == ["auto", "auto subsample=0.8"]
    work.call("run method=auto data.path=types.csv")
    assert reseed.load("types").answer.configuration.title == "auto data.scale=true"
