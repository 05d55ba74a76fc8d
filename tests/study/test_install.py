import ast
import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import packages_distributions

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from workspace import TESTS

PROJECT = tomllib.loads((TESTS.parent / "pyproject.toml").read_text("utf-8"))["project"]


def required(*extras):
    lines = sum(map(PROJECT["optional-dependencies"].get, extras), PROJECT["dependencies"])
    return {canonicalize_name(each.name): each.specifier for each in map(Requirement, lines)}


def test_all_that_the_source_imports_is_declared():
    imported = set()
    for file in (TESTS.parent / "src").rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import):
                imported |= {alias.name for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module)
    foreign = {name.partition(".")[0] for name in imported} - {"reseed", *sys.stdlib_module_names}
    makers, declared = packages_distributions(), required("gpu", "cluster").keys()
    assert not {name for name in foreign if not declared & map(canonicalize_name, makers[name])}


def test_the_hdbscan_that_fails_with_scikit_learn_1_9_is_ruled_out():
    assert "0.8.40" not in required()["hdbscan"]


def test_the_wheel_alone_runs_a_sweep_and_its_report(work, tmp_path_factory):
    site = tmp_path_factory.mktemp("site")
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", site]
    subprocess.run(build, cwd=TESTS.parent, check=True, capture_output=True)
    zipfile.ZipFile(next(site.glob("*.whl"))).extractall(site)
    installed = {"PYTHONPATH": str(site)}

    where = "from reseed.sweep.app import CONF; print(CONF)"
    assert work.spawn("", program=["-c", where], **installed).out.startswith(str(site))
    work.spawn("run -m method=som grid=3 steps=100 seed=0,1", **installed)
    work.call("report")
    assert work.table("stability")["runs"].tolist() == [2]
