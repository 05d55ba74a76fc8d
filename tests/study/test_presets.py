from collections import Counter

import pytest
from workspace import TESTS

STUDY = """
seed: range(2)
sweep: 010
rare: [a, b]
data: {path: cohort.csv, log: false}
sweeps:
  - {method: kmeans, k: [3, 400], n_init: [1, 2]}
  - {method: som, grid: 3, steps: 200, seed: 7}
  - {method: hdbscan}
"""


def titles(work, name="cohort"):
    return sorted(run.info.run_name for run in work.runs(name))


def test_a_users_study_gives_each_method_its_grid_and_lists_what_does_not_fit(work):
    work.write_data()
    (work.folder / "my study.yaml").write_text(STUDY)
    out = work.call("run -m 'study=my study.yaml'").out
    assert titles(work) == [
        "hdbscan min_cluster_size=5",
        "kmeans k=3 n_init=2 seed=0",
        "kmeans k=3 n_init=2 seed=1",
        "kmeans k=3 seed=0",
        "kmeans k=3 seed=1",
        "som grid=3 steps=200 seed=7",
    ]
    assert "Sweep 010:" in out
    assert "a (n=36)" in out
    left_out = "kmeans k=400: k=400 is more than the 90 samples"
    assert left_out in out
    assert left_out in (work.folder / "reports/cohort/index.html").read_text()


# `subtypes` has few methods and needs many seeds, so it has a test of its own.
PRESETS = [path for path in (TESTS.parent / "conf/study").glob("*.yaml") if path.stem != "subtypes"]


@pytest.mark.parametrize("preset", sorted(PRESETS), ids=str)
def test_every_preset_runs(work, preset):
    work.write_data(shape=(110, 6))
    work.call(f"run -m study={preset.stem} seed=0 steps=200 data.path=cohort.csv")
    assert set(work.statuses("cohort")) == {"FINISHED"}
    assert work.table("stability", "cohort")["method"].nunique() >= 8


def test_the_command_line_narrows_a_preset_and_scattered_seeds_stay_apart(work):
    work.call("run -m study=paper method=kmeans capacity=20 n_init=1 seed=range(5)")
    scattered = Counter(int(run.data.params["seed"]) > 10**6 for run in work.runs())
    assert scattered == {False: 5, True: 5}
    assert work.table("stability")["runs"].tolist() == [5]
    blocks = work.table("seed_blocks").set_index("score")
    assert blocks.loc["ari", "block_mean"] == pytest.approx(work.table("stability")["ari_mean"][0])
    assert blocks.loc["ari", "low"] < blocks.loc["ari", "difference"] < blocks.loc["ari", "high"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("method: som", "needs a list of sweeps"),
        ("sweeps: [{k: 3}]", "needs a method"),
        ("sweeps: [{method: som, k: 3}, {method: kmeans, k: 4}]", "'k' is not a setting of som"),
        ("sweeps: [{method: kmeans, k: 9000}]", "Nothing in this study fits"),
        ("sweeps: [", "Cannot read the study"),
    ],
)
def test_a_mistake_in_a_study_is_named(work, text, message):
    (work.folder / "mine.yaml").write_text(text)
    assert message in work.call("run -m study=mine.yaml", status=2).err
