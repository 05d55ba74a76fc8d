"""A cohort, its representations, its labels and a method's version each have their own identity."""

import re
from functools import partial

import numpy as np
import pandas as pd
import pytest

import reseed
from reseed.report.writing import TABLES
from reseed.sweep.versions import version_of

pytestmark = pytest.mark.usefixtures("unrendered_figures")

SWEEP = "run -m method=kmeans k=3,9 seed=0,1,2 data.path=cohort.csv"


@pytest.fixture(autouse=True)
def in_the_folder(work, monkeypatch):
    monkeypatch.chdir(work.folder)


def test_a_corrected_label_rescores_and_refits_nothing(work):
    frame = work.write_data()
    work.call(SWEEP)
    before = reseed.load().stability
    frame.loc[:20, "label"] = "b"
    frame.to_csv("cohort.csv", index=False)
    assert "6 runs, 6 already done" in work.call(SWEEP).out
    work.call(f"{SWEEP} name=fresh")
    after, fresh = (reseed.load(name) for name in ("cohort", "fresh"))
    for table in ("stability", "coverage"):
        pd.testing.assert_frame_equal(*(own.table(table).iloc[:, 1:] for own in (after, fresh)))
    assert (after.stability["label_ari_mean"] != before["label_ari_mean"]).all()
    logged = [run.data.metrics["label_ari"] for run in work.runs("cohort")]
    assert sum(logged) / 6 == pytest.approx(after.stability["label_ari_mean"].mean())
    assert reseed.export("cohort").model.exists()


def test_two_preprocessings_are_one_study(work):
    work.write_data()
    work.call(f"{SWEEP} data.pca=2,4")
    result = reseed.load()
    assert result.stability["config"].tolist() == [
        f"k={k} data.pca={count}" for k in (3, 9) for count in (2, 4)
    ]
    exported = reseed.export(config="k=3 data.pca=2")
    assert reseed.predict(exported.model, "cohort.csv")["cluster"].equals(
        exported.clusters["cluster"]
    )
    assert not re.search("[0-9a-f]{6}", str(exported.path))


def test_the_newest_values_are_reported_and_the_older_keep_their_date(work):
    def exported(**options):
        return reseed.export(config="k=3", model=False, overwrite=True, **options).clusters

    old = work.write_data(shape=(90, 6))
    work.call(SWEEP)
    work.write_data(shape=(70, 6))
    work.call(SWEEP)
    assert len(exported()) == 70
    (date,) = re.findall(r"add data=(\S+)\.", work.call("report").out)
    assert len(exported(data=date)) == len(reseed.load(data=date).data.ids) == 90
    old.to_csv("cohort.csv", index=False)
    assert "6 already done" in work.call(SWEEP).out
    assert len(exported()) == 90


def test_the_rare_classes_stay_with_the_experiment(work):
    sizes = [40, 30, 12, 10, 8]
    X = np.repeat([0, 1000, 2000, 2100, 2200], sizes) + np.random.default_rng(0).random(100)
    pd.DataFrame({"x": X, "label": np.repeat([*"abcde"], sizes)}).to_csv("cohort.csv", index=False)
    work.call(SWEEP)
    assert reseed.export(config="rare", model=False).configuration == "kmeans k=9"
    work.call(f"{SWEEP} rare=[a]")
    assert reseed.export(config="rare", model=False).configuration == "kmeans k=3"
    work.call(SWEEP)
    assert reseed.load().coverage.query("rare")["class"].unique().tolist() == ["a"]
    work.call("report rare=[]")
    assert reseed.load().coverage.query("rare")["class"].unique().tolist() == ["c", "d", "e"]


def test_a_new_version_of_a_method_never_pools_with_the_old(work, monkeypatch):
    work.write_data()
    work.call(SWEEP)
    monkeypatch.setattr(reseed.KMeans, "version", 2)
    assert "0 already done" in work.call(SWEEP).out
    titles = [c.title for c in reseed.load().configurations]
    assert sorted(re.sub(r"\[\d{4}-.*\]", "[date]", title) for title in titles) == [
        f"kmeans k={k}{mark}" for k in (3, 9) for mark in ("", " [date]")
    ]


def test_a_users_class_is_versioned_by_its_source(work):
    work.write_data()
    source = "class Cut:\n    def fit_predict(self, X):\n        return X[:, 0] > {}\n"
    (work.folder / "cut.yaml").write_text("_target_: versioned_cut.Cut")
    for threshold, done in (0, 0), (0, 1), (0.5, 0):
        (work.folder / "versioned_cut.py").write_text(source.format(threshold))
        command = "run method=cut.yaml data.path=cohort.csv max_fit_minutes=null"
        assert f"{done} already done" in work.call(command).out


def test_a_class_in_a_notebook_is_versioned_by_all_that_it_reads():
    template = """
def cut(x): return x > {}
LIMIT = {}
class Cut:
    column = {}
    def __init__(self, shift={}): self.shift = shift
    def fit_predict(self, X): return [cut(x + LIMIT) for x in X[:, self.column] + self.shift]
"""
    found = []
    for values in [[0] * 4, [0] * 4, *np.eye(4, dtype=int)]:
        exec(template.format(*values), cell := {"__name__": "__main__"})
        found.append(version_of(cell["Cut"]))
    assert found[0] == found[1]
    assert len(set(found)) == 5


def rounds(groups):
    class Rounds:
        def fit_predict(self, X):
            return np.arange(len(X)) % groups

    return Rounds()


def test_classes_of_one_name_stay_apart_and_only_the_newest_is_recommended(work):
    X = work.write_data().drop(columns="label")
    run_study = partial(reseed.run_study, X, max_fit_minutes=None)  # a limit costs a process
    run_study(method=rounds(2))
    result = run_study(method=rounds(3))
    assert result.clusters["cluster"].nunique() == 3
    both = run_study(method=[rounds(4), rounds(5)], name="both")
    assert [(c.title, c.prototypes) for c in both.ranked] == [("rounds_1", 4), ("rounds_2", 5)]
    assert result.stability["config"].is_unique


def test_namesakes_with_other_arguments_are_both_ranked(work):
    class Rounds:
        def __init__(self, data=2):  # a key of every study, so that no title has it
            self.data = data

        def fit_predict(self, X):
            return np.arange(len(X)) % self.data

    X = work.write_data().drop(columns="label")
    reseed.run_study(X, method=[Rounds(), Rounds(3)], max_fit_minutes=None)
    assert [c.config for c in reseed.load().ranked] == ["[data=3]", "[data=null]"]


def test_run_study_returns_the_layer_and_the_feature_names_that_it_read(work):
    import anndata

    X = work.write_data().drop(columns="label").to_numpy()
    cells = anndata.AnnData(X, layers={"twice": 2 * X})
    quick = {"method": reseed.KMeans(3), "seed": [0, 1]}
    reseed.run_study(cells, **quick)
    assert "twice" in reseed.run_study(cells, data={"layer": "twice"}, **quick).title
    cells.var_names = "gene" + cells.var_names
    renamed = reseed.run_study(cells, data={"pca": 2}, **quick)
    assert len(renamed.distinct) == 1
    assert renamed.markers["feature"].str.startswith("gene").all()


def test_a_rare_class_that_was_renamed_is_not_silently_replaced(work):
    frame = work.write_data()
    work.call(f"{SWEEP} rare=[a]")
    frame.replace("a", "A").to_csv("cohort.csv", index=False)
    work.call(SWEEP)
    with pytest.raises(reseed.ReseedError, match="no longer have a,"):
        reseed.export(config="rare")


def test_a_table_without_rows_has_its_columns(work):
    frame = work.write_data()
    reseed.run_study(frame, "label", method=["kmeans", "som"], name="full")
    work.call("run method=hdbscan data.path=cohort.csv data.label=null name=bare")
    full, bare = reseed.load("full"), reseed.load("bare")
    for name in TABLES:
        assert list(bare.table(name)) == list(full.table(name)) != [], name
