"""A working folder in which tests run real commands against a real store."""

import os
import shlex
import subprocess
import sys
from contextlib import chdir
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from samples import blobs

from reseed.cli import main
from reseed.failures import FAILED
from reseed.tracking import Store, local

TESTS = Path(__file__).parent
SCRIPTED = f"--config-dir {shlex.quote(str(TESTS / 'conf'))}"


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


class Workspace:
    def __init__(self, folder, capsys=None):
        self.folder, self.capsys = folder, capsys
        self.database = folder / "mlruns" / "mlflow.db"

    def call(self, command, status=0, may_fail=False):
        """In this process, which saves the imports."""
        self.folder.mkdir(exist_ok=True)
        code = 0
        with chdir(self.folder):
            try:
                main(shlex.split(command))
            except SystemExit as stop:
                code = stop.code
        outcome = Outcome(code, *(self.capsys.readouterr() if self.capsys else ("", "")))
        assert code == status, outcome
        assert may_fail or FAILED not in outcome.out, outcome
        return outcome

    def start(self, command, program=("-m", "reseed"), **environment):
        return subprocess.Popen(
            [sys.executable, *program, *shlex.split(command)],
            cwd=self.folder,
            env=os.environ | environment,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def spawn(self, command, status=0, **options):
        process = self.start(command, **options)
        out, err = process.communicate(timeout=600)
        assert process.returncode == status, (out, err)
        assert FAILED not in out, out
        return Outcome(status, out, err)

    @property
    def store(self):
        return Store(local.database_uri(self.database))

    def runs(self, name="digits"):
        """The fits, of any status, as MLflow itself returns them."""
        client = self.store.client
        found = client.search_runs([client.get_experiment_by_name(name).experiment_id])
        return [run for run in found if "reseed.identity" in run.data.tags]

    def statuses(self, name="digits"):
        return sorted(run.info.status for run in self.runs(name))

    def assignments(self, run):
        return np.load(self.store.client.download_artifacts(run.info.run_id, "assignments.npy"))

    def table(self, table, name="digits"):
        path = self.folder / "reports" / name / f"{table}.csv"
        return pd.read_csv(path, keep_default_na=False, na_values=[""], dtype={"class": str})

    def write_data(self, file="cohort.csv", classes="abcde", shape=(90, 6), seed=0):
        X, groups = blobs(*shape, n_groups=5, spread=0.4, seed=seed)
        frame = pd.DataFrame(X).add_prefix("gene")
        if classes:
            groups = groups if len(classes) == 5 else np.arange(len(X)) % len(classes)
            frame["label"] = np.array(list(classes))[groups]
        frame.to_csv(self.folder / file, index=False)
        return frame
