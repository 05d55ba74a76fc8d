"""Whatever the runs are and whatever goes wrong, the report is whole and costs the user nothing."""

import errno
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from reseed.failures import FAILED
from reseed.report import folder

DATA = "data.path=cohort.csv"
UNLIMITED = "max_fit_minutes=null"  # or a foreign method would be given a process of its own


def report(work):
    return work.folder / "reports" / "cohort"


def contents(work):
    return {path: path.read_bytes() for path in report(work).rglob("*") if path.is_file()}


def page(work):
    return (report(work) / "index.html").read_text("utf-8")


@pytest.mark.parametrize("seed", range(4))
def test_any_runs_give_a_whole_report(work, seed):
    rng = np.random.default_rng(seed)
    classes = [None, "a", "ab", "abcde", ["a", "", "", "b"]][rng.integers(5)]
    work.write_data(classes=classes, shape=(rng.choice([6, 12, 70]), rng.choice([1, 2, 8])))
    for name in ("Free", "Fixed"):
        (work.folder / f"{name}.yaml").write_text(f"_target_: generated.{name}\nhabit: 0")
    methods = rng.choice(["Free.yaml,Fixed.yaml", "Free.yaml,som steps=20"], p=[0.8, 0.2])
    axes = f"habit={','.join(map(str, rng.choice(1000, 2)))} capacity={rng.integers(1, 5)}"
    axes += f" seed=range({rng.choice([1, 2, 3, 5])}) subsample={rng.choice(['1', '1,0.7', '0.7'])}"
    work.call(f"run -m method={methods} {axes} {DATA} {UNLIMITED}")
    work.call("report")
    assert FAILED not in page(work)
    assert len(work.table("stability", "cohort")) >= 3


def test_a_method_that_mostly_finds_nothing_is_left_off_the_capacity_axis(work):
    work.write_data()
    (work.folder / "Free.yaml").write_text("_target_: generated.Free\nhabit: 23")
    work.call(f"run -m method=Free.yaml,kmeans k=2,4 seed=range(7) {DATA} {UNLIMITED}")
    work.call("report")
    row = work.table("stability", "cohort").set_index("method").loc["Free"]
    assert (row["prototypes"], row["pairs"] > 0) == (0, True)
    assert (report(work) / "figures/stability-capacity.png").exists()


@pytest.mark.parametrize("scale", ["true", "false"])
def test_tiny_values_give_the_same_clusters_and_markers(work, scale):
    frame = work.write_data(classes=None)
    (frame * 1e-300).to_csv(work.folder / "tiny.csv", index=False)
    frame.assign(gene0=frame["gene0"] * 1e-300).to_csv(work.folder / "mixed.csv", index=False)
    work.call(
        f"run -m method=kmeans k=4 data.path=cohort.csv,tiny.csv,mixed.csv data.scale={scale}"
    )
    for name in ("cohort", "tiny", "mixed"):
        work.call(f"report name={name}")
    for name in ("tiny", "mixed") if scale == "true" else ("tiny",):
        found, expected = (work.table("markers", n).drop(columns="data") for n in (name, "cohort"))
        pd.testing.assert_frame_equal(found, expected)


def test_a_part_that_fails_costs_no_other(work, monkeypatch):
    work.write_data(classes=None)
    work.call(f"run -m method=kmeans k=3 seed=0,1,2 {DATA}")
    for name in ("figures.clusters.trust", "display.describe"):
        monkeypatch.setattr(f"reseed.report.{name}", lambda *_: 1 / 0)
    monkeypatch.setattr("pandas.DataFrame.sort_values", lambda *_, **__: 1 / 0)
    assert "ZeroDivisionError" in work.call("report", may_fail=True).out
    for part in ("Against 2 other runs&#39;", "What was read&#39;", "clusters.csv"):
        assert f"{part} {FAILED}" in page(work)
    assert "Agreement between runs" in page(work)
    assert work.table("stability", "cohort")["runs"].tolist() == [3]


def test_files_that_the_user_made_or_changed_are_never_replaced_unasked(work):
    work.write_data(classes=None)
    work.call(f"run method=kmeans k=3 {DATA}")
    work.call("report")
    for name in ("trust.csv", "stability.csv"):
        (report(work) / name).write_text("mine")
    before = contents(work)
    work.call(f"run method=kmeans k=3 seed=1 {DATA}")
    assert "changed: stability.csv, trust.csv." in work.call("report", status=2).err
    assert contents(work) == before
    work.call("report overwrite=true")
    assert work.table("stability", "cohort")["runs"].tolist() == [2]


def test_neither_a_full_disk_nor_a_stop_mixes_two_reports(tmp_path, monkeypatch):
    names = ["index.html", "a.csv", "b.csv", "figures/c.png"]
    for age in ("old", "new"):
        (tmp_path / age / "figures").mkdir(parents=True)
        for name in names:
            (tmp_path / age / name).write_text(age)
    target = tmp_path / "report"

    def after_failing(owner, name, calls, error):
        real, made = getattr(owner, name), iter(range(calls))

        def failing(*given, **options):
            if next(made, None) is None:
                raise error
            return real(*given, **options)

        folder.publish(tmp_path / "old", target)
        with monkeypatch.context() as patch:
            patch.setattr(owner, name, failing)
            with pytest.raises((ValueError, KeyboardInterrupt)):
                folder.publish(tmp_path / "new", target)
        return [(target / name).read_text() for name in names if (target / name).exists()]

    for calls in range(len(names)):
        full = OSError(errno.ENOSPC, "No space left on device")
        assert after_failing(shutil, "copyfile", calls, full) == ["old"] * len(names)
        assert set(after_failing(Path, "replace", calls + 1, KeyboardInterrupt)) <= {"new"}
        assert not (target / "index.html").exists()


def test_the_page_names_no_folder(work, monkeypatch):
    (work.folder / "Ann Lee").mkdir()
    work.write_data("Ann Lee/cohort.csv", classes=None)
    (work.folder / "Free.yaml").write_text("_target_: generated.Free")
    given = f"'data.path={work.folder}/Ann Lee/cohort.csv' method={work.folder}/Free.yaml,kmeans"
    work.call(f"run -m {given} k=3 seed=0,1,2 {UNLIMITED}")
    work.store.client.delete_run(work.runs("cohort")[0].info.run_id)
    shutil.rmtree(work.folder / "Ann Lee")
    monkeypatch.setenv("RESEED_CACHE_DIR", str(work.folder / "empty cache"))
    assert str(work.folder) in work.call("report config=kmeans").out
    assert "data.path=…/cohort.csv" in page(work)
    assert "cohort.csv, has moved" in page(work)
    assert not any(name in page(work) for name in (work.folder.name, "Ann Lee"))
