"""What reseed prints, and what its runs tell of the machine."""

import getpass
import io
import json
import re
import socket
import subprocess
import sys
import time
from contextlib import redirect_stdout

import pytest
from workspace import SCRIPTED

import reseed
from reseed.errors import ReseedError

CLASSES = ["\x1b]0;title\x07", "\x1b[2J", "a\bb", "\x9b31m", "\u202eevil"]
CONTROL_CODES = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202e]")


def test_control_codes_in_names_are_spelled_out(work):
    work.write_data(classes=CLASSES)
    sweep = "run method=kmeans k=3 data.path=cohort.csv"
    outcomes = [
        work.call(sweep),
        work.call(f"{sweep} rare=absent", status=2),
        work.call("export config=kmeans model=model.npz"),
        work.call("predict model=model.npz data.path=cohort.csv out=\x1b[2J.csv"),
        work.call("report name=\x1b[2J \x1b[2J", status=2),
    ]
    assert not CONTROL_CODES.search("".join(out + err for _, out, err in outcomes))
    assert r"\x1b[2J" in outcomes[1].err
    assert str(ReseedError(CLASSES[1])) == r"\x1b[2J"


@pytest.mark.parametrize(("encoding", "spread"), [("ascii", " +/- "), ("cp1252", " ± ")])
def test_any_encoding_can_show_a_study_from_python(work, monkeypatch, encoding, spread):
    frame = work.write_data(classes=["β", "Süd", "c", "d", "e"])
    monkeypatch.chdir(work.folder)
    (work.folder / "tiny.yaml").write_text("sweeps: [{method: kmeans, k: 3, seed: [0, 1, 2]}]")
    with redirect_stdout(io.TextIOWrapper(io.BytesIO(), encoding)) as stream:
        reseed.run_study(frame, "label", study="tiny.yaml", rare=["β"])
    shown = stream.buffer.getvalue().decode(encoding)
    assert r"\u03b2 (n=" in shown
    assert spread in shown


def test_the_command_runs_in_an_ascii_locale(work):
    frame = work.write_data(classes=[f"β{number}" for number in range(30)])
    frame.assign(γ=1).to_csv(work.folder / "cohort.csv", index=False)
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert r"\u03b2" in work.spawn("run method=kmeans k=3 data.path=cohort.csv", **locale).out


def test_help_imports_nothing_heavy(work):
    imported = work.spawn("--help", program=["-X", "importtime", "-m", "reseed"]).err
    assert not {"numpy", "hydra", "mlflow", "numba"} & set(imported.split())


def test_runs_name_neither_the_machine_nor_its_user_nor_its_folders(work, monkeypatch):
    def missing(*_):
        (work.folder / "my notes" / "weights.npy").read_bytes()

    monkeypatch.setattr(socket, "gethostname", lambda: "ward-7-laptop")
    monkeypatch.setenv("LOGNAME", "dr-ann")
    work.write_data()
    data = f"data.path={work.folder / 'cohort.csv'}"
    work.call(f"run method=kmeans k=3 {data}")
    monkeypatch.setattr("scripted.Scripted._fit", missing)
    work.call(f"run {SCRIPTED} method=scripted {data}", status=1)
    runs = work.runs("cohort")
    told = repr([(run.info.user_id, run.info.run_name, run.data.to_dictionary()) for run in runs])
    assert "No such file or directory: '…/weights.npy'" in told
    for private in (socket.gethostname(), getpass.getuser(), work.folder.name):
        assert private not in told


def test_a_run_that_holds_its_hosts_name_is_still_closed_when_abandoned(work):
    work.call("run method=kmeans k=3")
    with subprocess.Popen([sys.executable, "-c", ""]) as ended:
        pass
    client, experiment = work.store.client, work.store.experiment("digits")
    owners = ([host, ended.pid, time.time()] for host in (socket.gethostname(), "elsewhere"))
    runs = [client.create_run(experiment.id, tags={"reseed.owner": json.dumps(o)}) for o in owners]
    experiment.close_abandoned_runs()
    assert [client.get_run(run.info.run_id).info.status for run in runs] == ["KILLED", "RUNNING"]
