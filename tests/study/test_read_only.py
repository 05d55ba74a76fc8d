"""Installs, homes and stores that cannot be written to."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from services.tracking import as_before_mlflow_3_19
from workspace import Workspace

import reseed
from reseed.tracking import local

# Without its capabilities, root is bound by a file's mode as any owner is.
UNPRIVILEGED = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"] * (os.geteuid() == 0)


@pytest.fixture
def lock(tmp_path):
    yield lambda folder: subprocess.run(["chmod", "-R", "a-w", folder], check=True)
    subprocess.run(["chmod", "-R", "u+w", tmp_path], check=True)


def python(script, folder, **environment):
    variables = {key: str(value) for key, value in (os.environ | environment).items() if value}
    command = [*UNPRIVILEGED, sys.executable, "-c", script]
    ended = subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True)
    assert ended.returncode == 0, ended.stderr
    return ended


def test_a_read_only_install_without_a_home_keeps_its_caches_in_a_private_folder(tmp_path, lock):
    site, scratch = tmp_path / "site", tmp_path / "tmp"
    uncompiled = shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(reseed.__file__).parent, site / "reseed", ignore=uncompiled)
    scratch.mkdir()
    lock(site)
    script = """
import numba, numpy, reseed.methods, matplotlib
from reseed.cache import Cache
reseed.Geometry(numpy.eye(4), cache=Cache.from_environment()).gram
print(reseed.__file__, matplotlib.get_cachedir())
"""
    unset = ["RESEED_CACHE_DIR", "NUMBA_CACHE_DIR", "MPLCONFIGDIR"]
    unset += ["XDG_CACHE_HOME", "XDG_CONFIG_HOME"]
    places = {"PYTHONPATH": site, "HOME": site / "home", "TMPDIR": scratch} | dict.fromkeys(unset)
    ended = python(script, site, **places)
    (private,) = scratch.iterdir()
    assert (ended.stdout, ended.stderr) == (f"{site}/reseed/__init__.py {private}/matplotlib\n", "")
    assert private.stat().st_mode & 0o777 == 0o700
    assert list(private.glob("numba/*/*.nbi"))
    assert list(private.glob("reseed/arrays/*/value.npy"))

    where = "import os, reseed; print(os.environ['XDG_CACHE_HOME'])"
    assert python(where, site, **places).stdout == f"{private}\n"
    private.chmod(0o777)  # kernels are code, which others could now replace
    assert python(where, site, **places | {"XDG_CACHE_HOME": private}).stdout != f"{private}\n"


def test_a_read_only_store_is_reported_and_exported_even_if_old_and_moved(tmp_path, lock):
    study, archive, desk = (Workspace(tmp_path / name) for name in ("study", "archive", "desk"))
    study.call("run -m method=kmeans k=3 seed=0,1")
    shutil.copytree(study.folder, archive.folder)
    as_before_mlflow_3_19(local.database_uri(archive.database))
    lock(study.folder)
    lock(archive.folder)
    desk.folder.mkdir()
    script = f"""
import os, contextlib
from reseed.cli import main
os.environ["MLFLOW_TRACKING_URI"] = "{local.database_uri(study.database)}"
main(["export", "out=clusters.csv", "model=false"])
with contextlib.suppress(SystemExit):
    main(["run", "method=kmeans"])
os.rename("{study.folder}", "{study.folder}-gone")
os.environ["MLFLOW_TRACKING_URI"] = "{local.database_uri(archive.database)}"
main(["report"])
"""
    ended = python(script, desk.folder)
    assert (desk.folder / "clusters.csv").read_text().count("\n") == 1 + 875
    assert f"The store {study.database} is read-only" in ended.stderr
    assert "The report is written, but not logged" in ended.stdout
    assert desk.table("stability")["runs"].tolist() == [2]
