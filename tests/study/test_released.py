"""What a release stored opens whole."""

import tarfile
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from workspace import TESTS

import reseed
from reseed.data.recall import DataIsGone, recall


@pytest.fixture
def released(work, monkeypatch):
    with tarfile.open(TESTS / "released/format-1.tar.xz") as archive:
        archive.extractall(work.folder, filter="data")
    monkeypatch.chdir(work.folder)
    return work


def assert_kept(before, after):
    """Later releases may add columns."""
    pd.testing.assert_frame_equal(after[before.columns], before, check_dtype=False)


def test_a_store_in_format_1_gives_its_report_and_its_sweeps_add_no_run(released):
    tables = {
        path.stem: released.table(path.stem, "cohort")
        for path in Path("reports/cohort").glob("*.csv")
    }
    steps = released.table("stability", "steps")
    runs = {name: len(released.runs(name)) for name in ("cohort", "steps")}
    Path("cohort.csv").rename("away.csv")
    released.call("report name=cohort")
    number = released.table("rare_groups", "cohort")["cluster"].item()
    for name, before in tables.items():
        both = [before.drop(columns="reasons", errors="ignore"), released.table(name, "cohort")]
        if "groups" in before:  # the answer's now come first
            both = [own.sort_values("groups", kind="stable", ignore_index=True) for own in both]
        if name == "rare_groups":  # it is now the answer's own cluster, with that number
            both[0] = both[0].drop(columns=["jaccard", "configuration", "cluster"])
        if name.startswith("rare_group"):
            both[0]["group"] = number
        if "groups" in before:
            both[0].loc[both[0]["groups"] == "Candidate rare groups", "group"] = str(number)
        if name == "recommendation":
            both[1] = both[1].query("purpose != 'answer'").reset_index(drop=True)
        assert_kept(*both)
    found = [reseed.load("steps", title).stability["ari_mean"].item() for title in steps["data"]]
    assert found == pytest.approx(steps["ari_mean"].tolist())

    Path("away.csv").rename("cohort.csv")
    for command in Path("sweeps.txt").read_text().splitlines():
        released.call(command)
    released.call("import name=cohort file=seurat.csv method=seurat")
    assert {name: len(released.runs(name)) for name in runs} == runs
    assert reseed.load("steps").stability["config"].tolist() == [
        "k=4 data.log=false",
        "k=4 data.log=true",
    ]


def test_runs_in_format_1_take_corrected_labels_and_new_seeds(released):
    frame = pd.read_csv("cohort.csv")
    frame.replace({"label": {"d": "c"}}).to_csv("cohort.csv", index=False)
    command = "run -m method=kmeans k=4 seed=range(6) data.path=cohort.csv"
    assert "6 runs, 5 already done" in released.call(command).out
    result = reseed.load("cohort")
    assert result.stability.set_index("config").loc["k=4", "runs"] == 6
    assert set(result.coverage["class"]) == {"a", "b", "c"}


def test_data_that_the_released_run_study_saved_is_asked_for_again(released):
    record = reseed.load("cohort").data
    settings = {**record.source["settings"], "path": "gone/tmpa1b2c3d4/study.parquet"}
    with pytest.raises(DataIsGone, match="Call run_study with it again"):
        recall(replace(record, source={"settings": settings, "folder": "."}))


@pytest.mark.parametrize("method", ["som", "hdbscan"])
def test_models_and_exports_in_format_1_are_the_same(released, method):
    released.call(f"predict model={method}.npz data.path=cohort.csv out=placed.csv")
    assert_kept(pd.read_csv(f"{method}-predicted.csv"), pd.read_csv("placed.csv"))
    released.call(f"export name=cohort config={method} out=exported.csv")
    assert_kept(pd.read_csv(f"{method}.csv"), pd.read_csv("exported.csv"))
