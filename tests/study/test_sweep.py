"""From the command line to runs in the store."""

import itertools
import signal

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn import cluster, metrics
from sklearn.preprocessing import StandardScaler
from workspace import SCRIPTED, TESTS

pytestmark = pytest.mark.usefixtures("unrendered_figures")


def test_a_sweep_from_file_to_tables(work):
    frame = work.write_data()
    X = StandardScaler().fit_transform(frame.drop(columns="label"))
    command = "-m method=som,kmeans capacity=4,9 n_init=1,2 seed=range(3) data.path=cohort.csv"
    out = work.spawn(command, program=[TESTS.parent / "run.py"]).out
    assert "Stability across runs" in out
    assert "reseed report name=cohort" in out
    assert len(list(work.folder.glob("multirun/*/*/*/job.log"))) == 18

    runs = {run.info.run_name: run for run in work.runs("cohort")}
    assert work.statuses("cohort") == ["FINISHED"] * 18
    som = runs["som grid=3 seed=0"].data
    assert not {"n_init", "k"} & set(som.params)
    assert {"quantization_error", "topographic_error", "fit_seconds"} <= set(som.metrics)
    assert {"sweep", "version.numpy"} <= set(som.tags)

    partitions = []
    for seed in range(3):
        run = runs[f"kmeans k=9 n_init=2 seed={seed}"]
        reference = cluster.KMeans(9, n_init=2, random_state=seed).fit(X)
        partitions.append(reference.labels_)
        assert_array_equal(work.assignments(run), reference.labels_)
        assert run.data.params.items() >= {("method", "kmeans"), ("k", "9"), ("seed", str(seed))}
        assert run.data.metrics["inertia"] == pytest.approx(reference.inertia_)
        assert run.data.metrics["label_ari"] == pytest.approx(
            metrics.adjusted_rand_score(frame["label"], reference.labels_)
        )

    (work.folder / "cohort.csv").unlink()
    work.call("report")
    stability = work.table("stability", "cohort").set_index("config")
    assert stability["prototypes"].tolist() == [4, 4, 9, 9, 4, 9]
    ari = [metrics.adjusted_rand_score(*pair) for pair in itertools.combinations(partitions, 2)]
    row = stability.loc["k=9 n_init=2"]
    assert [row.runs, row.ari_mean, row.ari_std] == pytest.approx(
        [3, np.mean(ari), np.std(ari, ddof=1)]
    )
    coverage = work.table("coverage", "cohort")
    assert len(coverage) == 6 * 5
    assert dict(zip(coverage["class"], coverage["size"], strict=True)) == dict(
        frame["label"].value_counts()
    )
    assert coverage["coverage"].tolist() == pytest.approx(
        (coverage["capture"] * coverage["purity"]).fillna(0).tolist()
    )


def test_a_second_command_runs_only_what_is_missing(work):
    work.call("run -m method=kmeans k=4 seed=0,1")
    out = work.call("run -m method=kmeans capacity=4 max_iter=300.0 seed=0,1,2 sweep=more").out
    assert "3 runs, 2 already done" in out
    assert len(work.runs()) == 3
    assert all(run.data.tags["sweeps/more"] == "true" for run in work.runs())


@pytest.mark.parametrize("damage", [lambda _: b"", lambda whole: whole[:-40] + bytes(40)])
def test_a_lost_artifact_is_reported_and_computed_again(work, damage):
    work.call("run -m method=kmeans k=4 seed=0,1,2")
    artifact = next(work.folder.glob("mlruns/**/assignments.npy"))
    artifact.write_bytes(damage(artifact.read_bytes()))
    assert "lacks 1 of its 3 runs" in work.call("report").out
    work.call("run -m method=kmeans k=4 seed=0,1,2")
    work.call("report")
    assert work.table("stability")["runs"].tolist() == [3]


@pytest.mark.parametrize(("stop", "status"), [("SIGKILL", -signal.SIGKILL), ("SIGINT", 130)])
def test_a_stopped_sweep_loses_only_the_run_in_flight(work, stop, status):
    command = f"run {SCRIPTED} -m method=scripted seed=range(4)"
    assert "Traceback" not in work.spawn(command, status, STOP_AT_SEED="2", STOP_WITH=stop).err
    assert "2 already done" in work.call(command).out
    assert work.statuses() == ["FINISHED"] * 4 + ["KILLED"]


def test_all_failures_are_listed_and_the_rest_is_kept(work):
    out = work.call(f"run {SCRIPTED} -m method=scripted act=divide,split,index", status=1).out
    assert "ZeroDivisionError: nothing to divide by\n  scripted act=divide seed=1000" in out
    assert "IndexError: no such row\n  scripted act=index seed=1000" in out
    assert work.statuses() == ["FAILED", "FAILED", "FINISHED"]
    assert "Traceback" in next(work.folder.glob("multirun/*/*/0/job.log")).read_text()


def test_sweeps_started_together_lose_and_repeat_nothing(work):
    commands = ["method=kmeans seed=range(4)", "method=kmeans seed=range(2,6)", "method=gmm seed=6"]
    sweeps = [work.start(f"run -m k=3 {command}") for command in commands]
    outputs = [sweep.communicate() for sweep in sweeps]
    assert [sweep.returncode for sweep in sweeps] == [0, 0, 0], outputs
    assert sorted(run.data.params["seed"] for run in work.runs()) == list("0123456")


def test_threads_workers_and_the_cache_change_no_label(work):
    work.write_data(shape=(2700, 500))
    command = "run -m method=som,kmeans capacity=16 steps=3000 data.path=cohort.csv name="
    settings = ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"]
    cold = {"RESEED_CACHE_DIR": str(work.folder / "cache")}
    work.call(command + "cold")
    work.spawn(command + "one", **cold, **dict.fromkeys(settings, "1"))
    work.call(command + "warm hydra/launcher=joblib hydra.launcher.n_jobs=2")
    one, *others = (
        {run.info.run_name: work.assignments(run).tolist() for run in work.runs(name)}
        for name in ("one", "cold", "warm")
    )
    assert len(one) == 2
    assert others == [one, one]


def test_edited_data_and_other_preprocessing_are_never_paired_with_the_old(work):
    command = "run -m method=kmeans k=3 seed=0,1 data.path=cohort.csv"
    work.write_data()
    work.call(command)
    work.call(f"{command} data.scale=false")
    work.write_data(seed=1)
    assert "0 already done" in work.call(command).out
    work.call("report")
    stability = work.table("stability", "cohort")
    assert stability[["config", "runs"]].to_numpy().tolist() == [["k=3", 2]]


@pytest.mark.parametrize("file", ["my data (1).csv", "a,b [x].csv", "Süd's ${x}.csv"])
def test_any_file_name_works_as_typed(work, file):
    work.write_data(file)
    work.call(f'run method=kmeans k=2 "data.path={file}" name=007')
    assert work.runs("007")[0].data.params["data"] == file.removesuffix(".csv")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("gird=5", "'gird' is not a setting of som. Did you mean 'grid'? The valid keys are"),
        ("+k=5", "'k' is not a setting of som"),
        ("data.lable=x", "Did you mean 'data.label'"),
        ("method=kmean", "no method named 'kmean'. Did you mean 'kmeans'?"),
        ("method=som,kmean", "no method named 'kmean'"),
        ("data=mine.csv", "For a file, write data.path=FILE"),
        ("data.path=nowhere.csv", "nowhere.csv"),
        ("method=kmeans k=3,900", "k=900 is more than the 875 samples"),
        ("grid=5,big", "grid=big is not a grid"),
        ("capacity=0", "capacity=0 is not allowed"),
        ("capacity=9 grid=3", "capacity has no effect"),
        ("scatter_seeds=no", "must be true or false"),
        ("--seed 3", "Write settings as seed=VALUE"),
        ("grid=5, 10", "Leave out the space"),
        ("seed=null", "seed=None is not allowed"),
        ("seed=range(", "Cannot read seed=range("),
        ("seed=range(0)", "leaves seed with no value"),
        ("seed=range(1000000000)", "more than 100,000 runs"),
        ("rare=[1,x]", "no class named 'x'"),
        ("cohort.csv", "Cannot read cohort.csv"),
    ],
)
def test_a_mistake_is_one_message_before_any_job(work, arguments, message):
    error = work.call(f"run -m {arguments}", status=2).err
    assert message in error
    assert len(error.splitlines()) == 1
    assert not list(work.folder.iterdir())


def test_help_imports_nothing_heavy(work):
    outcome = work.spawn("--help", program=["-X", "importtime", "-m", "reseed"])
    assert "reseed run -m" in outcome.out
    assert not any(name in outcome.err for name in ("numpy", "hydra", "mlflow"))
