"""Whatever goes wrong, the same command completes the study."""

import io
import resource
import subprocess
from functools import partial
from itertools import takewhile

import psutil
import pytest
from rich.console import Console
from services.processes import wait_until
from workspace import SCRIPTED

from reseed.sweep import packs
from reseed.sweep.progress import ProgressBar
from reseed.sweep.retries import Attempts

pytestmark = pytest.mark.usefixtures("unrendered_figures")

PARALLEL = "hydra/launcher=joblib hydra.launcher.n_jobs=2"
ENDLESS = """
import os

class Endless:
    def __init__(self, act="split", random_state=None):
        self.act = act

    def fit_predict(self, X):
        if self.act == "spin":
            sum(range(10**10))  # compiled, and deaf to signals
        if self.act == "crash":
            os._exit(1)
        return X[:, 20] > 0
"""


def finished_seeds(work):
    return sorted(int(r.data.params["seed"]) for r in work.runs() if r.info.status == "FINISHED")


@pytest.mark.parametrize(("workers", "size"), [(1, None), (4, None), (2, 7)])
def test_packs_hold_each_run_once_and_shrink_towards_the_end(workers, size):
    found = list(packs.in_turn(500, workers, size))
    assert [run for pack in found for run in pack] == list(range(500))
    assert len(found) < 80
    assert len(found[-1]) == {1: 25, 4: 1, 2: 3}[workers]


@pytest.mark.parametrize("deadly", [set(), {3}, {0, 1, 9}])
def test_only_the_runs_that_kill_their_worker_are_given_up(deadly):
    attempts = Attempts(10)
    while tried := attempts.next_round():
        pairs = [tried[i : i + 2] for i in range(0, len(tried), 2)]  # of two workers
        ended = list(takewhile(deadly.isdisjoint, pairs))
        attempts.record({run: None for pair in ended for run in pair})
        if len(ended) < len(pairs):
            attempts.record_loss(tried, pairs[len(ended)], "lost")
    assert {run for run in range(10) if attempts.outcomes.get(run, "lost")} == deadly


def test_a_sweep_folder_can_be_used_again(work):
    for k in (2, 3):
        work.call(f"run method=kmeans k={k} hydra.sweep.dir=out")
    assert work.statuses() == ["FINISHED"] * 2


def test_a_run_that_kills_its_worker_costs_no_other(work):
    command = f"run {SCRIPTED} -m method=scripted seed=range(6)"
    outcome = work.spawn(f"{command} {PARALLEL}", 1, STOP_AT_SEED="2", STOP_WITH="SIGKILL")
    assert "1 of the runs failed.\nThe worker ended before the run did" in outcome.out
    assert "Traceback" not in outcome.err
    assert finished_seeds(work) == [0, 1, 3, 4, 5]
    assert "5 already done" in work.call(command).out


def test_a_fit_past_its_time_limit_fails_once_for_all_its_seeds(work):
    command = f"run {SCRIPTED} method=scripted seed=range(3)"
    out = work.call(f"{command} act=dawdle,split max_fit_minutes=0.02", status=1).out
    assert "3 of the runs failed.\nA fit was stopped at max_fit_minutes=0.02" in out
    assert work.statuses() == ["FAILED"] + ["FINISHED"] * 3
    assert "3 already done" in work.call(f"{command} max_fit_minutes=null").out


def test_a_foreign_method_that_spins_or_crashes_costs_no_other_run(work):
    (work.folder / "endless_method.py").write_text(ENDLESS)
    (work.folder / "endless.yaml").write_text("_target_: endless_method.Endless\nact: split")
    before = psutil.Process().children()
    command = "run method=endless.yaml act=spin,split,crash max_fit_minutes=0.03"
    out = work.call(command, status=1).out
    assert "Raise that key, or use fewer samples or features.\n  endless act=spin" in out
    assert "The method crashed" in out
    assert work.statuses() == ["FAILED", "FAILED", "FINISHED"]
    started = set(psutil.Process().children()) - set(before)
    assert not any("LokyProcess" in str(child.cmdline()) for child in started)


def test_the_progress_bar_names_a_long_run_and_drops_its_estimate(tmp_path):
    pack, clock = packs.Pack(tmp_path / "0.json"), [0]
    console = Console(file=io.StringIO(), get_time=lambda: clock[0])
    bar = ProgressBar({pack: [f"spectral k=9 seed={seed}" for seed in range(9)]}, console)

    def shown(seconds, ended):
        clock[0] = seconds
        pack.file.with_suffix(".outcomes").write_text("null\n" * ended)
        with console.capture() as capture:
            console.print(bar.get_renderable())
        return capture.get()

    assert "0:00:06 left" in [shown(ended, ended) for ended in range(4)][-1]
    overrunning = shown(423, 3)
    assert "Running for 0:07:00: spectral k=9 seed=3" in overrunning
    assert "left" not in overrunning


def test_a_run_that_meets_its_jobs_time_limit_is_tried_again(work):
    queue = "hydra/launcher=submitit_local hydra.launcher.timeout_min=5"
    as_slurm = "+hydra.launcher.max_num_timeout=0"
    outcome = work.spawn(f"run {SCRIPTED} method=scripted act=outlast {queue} {as_slurm}")
    assert "Runs left to try: 1." in outcome.out
    assert not outcome.err
    assert work.statuses() == ["FINISHED"]


def test_workers_end_with_a_killed_sweep_and_its_rerun_completes_it(work):
    command = "run -m method=kmeans k=3 seed=range(40)"
    sweep = work.start(f"{command} {PARALLEL}")
    wait_until(lambda: any(f.read_text() for f in work.folder.rglob("*.outcomes")), sweep)
    children = psutil.Process(sweep.pid).children()
    workers = [child for child in children if "LokyProcess" in str(child.cmdline())]
    threads = {worker.environ()["NUMBA_NUM_THREADS"] for worker in workers}
    assert (len(workers), len(threads)) == (2, 1)
    assert int(*threads) <= max(psutil.cpu_count() // 2, 1)
    sweep.kill()
    sweep.communicate(timeout=30)  # returns once no worker holds its output open
    work.call(command)
    assert finished_seeds(work) == list(range(40))


@pytest.mark.parametrize("kilobytes", [2, 300], ids=["cache", "store"])
def test_a_full_disk_is_one_message(work, kilobytes, monkeypatch):
    """A limit on the size of files stands for it."""
    work.write_data(shape=(100, 6))
    work.call("run method=kmeans k=2 data.path=cohort.csv")
    command = "run -m method=som grid=2 steps=50 seed=range(3) data.path=cohort.csv"
    limit = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (kilobytes * 1024,) * 2)
    with monkeypatch.context() as patch:
        patch.setattr(subprocess, "Popen", partial(subprocess.Popen, preexec_fn=limit))
        cache = {"RESEED_CACHE_DIR": str(work.folder / "cache")}
        error = work.spawn(f"{command} data.pca=3", status=2, **cache).err
    assert len(error.splitlines()) == 1
    assert "space" in error
    work.call(f"{command} data.pca=3")
    assert work.statuses("cohort").count("FINISHED") == 4


def test_a_map_that_has_lost_its_pictures_is_run_again(work):
    command = "run -m method=som grid=2 steps=50 seed=0,1"
    work.call(command)
    next(work.folder.glob("mlruns/**/exhibits.npz")).unlink()
    assert "lacks 1 of its 2 runs" in work.call("report").out
    assert "1 already done" in work.call(command).out


def test_a_device_changes_no_run_and_a_missing_one_is_refused_first(work, monkeypatch):
    command = "run -m method=som,som_batch,kmeans capacity=9 steps=500"
    for device in ("cpu", "torch"):
        work.call(f"{command} device={device} name={device}")
    cpu, torch = (
        {run.info.run_name: work.assignments(run).tolist() for run in work.runs(name)}
        for name in ("cpu", "torch")
    )
    assert cpu == torch
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    assert "needs a GPU" in work.call(f"{command} device=cuda", status=2).err
