import subprocess
import sys
import zipfile

from workspace import TESTS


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
