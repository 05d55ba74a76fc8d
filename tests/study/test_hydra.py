"""The habits of Hydra's users."""

import json
import os
import subprocess
import sys
from pathlib import Path
from unittest.mock import Mock

import pytest
from workspace import SCRIPTED

pytestmark = pytest.mark.usefixtures("unrendered_figures")

MINE = """
defaults: [config, _self_]
study: quick
method: kmeans
k: [2, 3]
seed: range(2)
grid: 4  # for the day on which it sweeps maps
sweep: filed
rare: [b]
folder: ${hydra:runtime.cwd}
name: with ${data.label}
data: {path: '${folder}/cohort.csv', label: label}
"""
EXPERIMENT = """# @package _global_
defaults:
  - override /method: {}
sweep: {}
k: 3
data: shapes
hydra: {{sweeper: {{params: {{seed: '1,2'}}}}}}
"""
HOST = """
import json, logging, os, sys
from dataclasses import dataclass

import hydra
import numpy as np
from hydra.core.config_store import ConfigStore
from hydra.core.hydra_config import HydraConfig
from omegaconf import OmegaConf

from reseed import run_study

@dataclass
class Schema:
    rate: float = 0.5

ConfigStore.instance().store("config", Schema)

def state():
    root = logging.getLogger()
    hydras = HydraConfig.get().job.name, hydra.compose("config").rate, hydra.version.getbase()
    resolvers = OmegaConf.has_resolver("square_side")
    return repr([hydras, resolvers, root.handlers, root.level, os.getcwd(), sys.argv, os.environ])

@hydra.main(None, "config", "1.2")
def main(config):
    logging.getLogger().addHandler(logging.FileHandler("once.log", "w"))
    before = state()
    results = run_study(np.random.default_rng(0).random((30, 3)), method="kmeans", k=2, seed=0)
    logging.info("still logging")
    json.dump([before, state(), results.report.exists()], open("states.json", "w"))

main()
"""


def write(work, name, text):
    (file := work.folder / "conf" / name).parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)


def titles(work, name="digits"):
    return sorted(run.info.run_name for run in work.runs(name))


def test_a_config_file_counts_as_typed_and_the_command_line_overrules_it(work):
    work.write_data()
    write(work, "mine.yaml", MINE)
    out = work.call("run --config-dir conf --config-name mine seed=7 subsample=1").out
    assert titles(work, "with label") == ["kmeans k=2 seed=7", "kmeans k=3 seed=7"]
    assert "Sweep filed:" in out
    assert "b (n=" in out
    assert "Report:" in out


def test_each_experiment_is_a_sweep_with_its_own_method_data_and_params(work):
    write(work, "experiment/one.yaml", EXPERIMENT.format("kmeans", "first"))
    write(work, "experiment/two.yaml", EXPERIMENT.format("gmm", "second"))
    assert "Sweep first: 1 run" in work.call("run -cd conf +experiment=one seed=1").out
    out = work.call("run -m --config-dir=conf +experiment=glob(*)").out
    assert "Sweep first: 2 runs, 1 already done" in out
    assert "Sweep second: 2 runs" in out
    expected = [f"{method} k=3 seed={seed}" for method in ("gmm", "kmeans") for seed in (1, 2)]
    assert titles(work, "shapes") == expected


def test_glob_picks_methods(work):
    work.call("run method=glob([km*,g*m],exclude=gsom) k=2")
    assert titles(work) == ["gmm k=2 seed=1000", "kmeans k=2 seed=1000"]


def test_jobs_may_work_in_their_own_folders(work):
    work.write_data()
    work.call(
        f"run {SCRIPTED} method=scripted act=scribble data.path=cohort.csv hydra.job.chdir=true"
    )
    assert work.statuses("cohort") == ["FINISHED"]
    assert list(work.folder.glob("multirun/*/*/0/scribble"))


def test_a_path_may_come_from_the_environment_unless_a_file_has_that_name(work, monkeypatch):
    monkeypatch.setenv("COHORTS", str(work.folder))
    for seed, file in enumerate(["my data.csv", "${oc.env:COHORTS}.csv"]):
        work.write_data(file, seed=seed)
    work.call("run method=kmeans k=2 'data.path=${oc.env:COHORTS}/my data.csv' name=a${x}")
    work.call("run method=kmeans k=2 'data.path=${oc.env:COHORTS}.csv' name=a${x}")
    names = {run.data.params["data"] for run in work.runs("a${x}")}
    assert names == {"my data", "${oc.env:COHORTS}"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("hydra/sweeper=basic", "only with its own sweeper"),
        ("hydra/sweeper=optuna", "only with its own sweeper"),
        ("-cn bare", "Begin it with `defaults: [config, _self_]`"),
        ("+experiment=typo", "'gird' is not a setting of som. Did you mean 'grid'?"),
        ("+experiment=tpyo", "no experiment named 'tpyo'. Did you mean 'typo'?"),
        ("experiment=typo", "use +experiment=typo"),
        ("method=glob(z*)", "matches no config file"),
        ("study=null", "The choices are: growing"),
        ("-cn broken", 'broken.yaml", line 1'),
        ("data.path=${oc.env:NOT_SET}/a.csv", "'NOT_SET' not found"),
    ],
)
def test_a_mistake_is_one_message(work, arguments, message):
    write(work, "broken.yaml", "k: [3")
    write(work, "bare.yaml", "study: quick")
    write(work, "experiment/typo.yaml", "# @package _global_\ngird: 3")
    error = work.call(f"run --config-dir conf {arguments}", status=2).err
    assert message in error
    assert len(error.splitlines()) == 1


def test_bash_completes_choices_and_a_methods_keys():
    script = """
        eval "$(reseed run -sc install=bash)"
        for COMP_LINE in "reseed run seed=1,2 method=km" "reseed run method=kmeans n_i"; do
            COMP_POINT=${#COMP_LINE}; _reseed; echo "${COMPREPLY[@]}"
        done
    """
    path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
    out = subprocess.check_output(
        ["bash", "-c", script], env=os.environ | {"PATH": path}, text=True
    )
    assert out.split() == ["kmeans", "n_init="]


def test_a_study_inside_another_hydra_app_leaves_that_app_as_it_was(work):
    (work.folder / "host.py").write_text(HOST)
    work.spawn("hydra.run.dir=out hydra.job.chdir=true", program=["host.py"])
    before, after, reported = json.loads((work.folder / "out/states.json").read_text())
    assert before == after
    assert reported
    for log in ("host.log", "once.log"):
        assert "still logging" in (work.folder / "out" / log).read_text()


@pytest.mark.parametrize(("line", "jobs"), [("", 8), ("array_parallelism: 12", 12)])
def test_a_launcher_file_decides_how_many_jobs_slurm_gets(work, monkeypatch, line, jobs):
    queue = Mock(**{"map_array.side_effect": RuntimeError("the queue is closed")})
    monkeypatch.setattr("submitit.AutoExecutor", lambda **_: queue)
    monkeypatch.setattr("reseed.sweep.sweeper.tracking_uri", lambda: "a server")
    write(work, "hydra/launcher/ours.yaml", f"defaults: [submitit_slurm]\n{line}")
    error = work.call("run -cd conf method=kmeans seed=range(30) hydra/launcher=ours", status=2).err
    assert "could not be submitted: the queue is closed" in error
    assert len(queue.map_array.call_args.args[1]) == jobs


@pytest.mark.parametrize("options", ["-cd mine -cn config", "--config-path mine"])
def test_a_users_own_config_yaml_is_used(work, options):
    (work.folder / "mine").mkdir()
    (work.folder / "mine/config.yaml").write_text("name: own\nmethod: kmeans\nk: 3")
    work.call(f"run {options}")
    assert [run.info.run_name for run in work.runs("own")] == ["kmeans k=3 seed=1000"]
