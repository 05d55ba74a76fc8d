"""Limits on memory and on cores, in made-up control groups and from a real `ulimit`."""

import os
import subprocess
import sys

import pytest

from reseed import memory
from reseed.errors import DoesNotFit

JOB = "slurm/uid_7/job_42"
TASK = f"{JOB}/step_0/task_0"
NONE_IN_VERSION_1 = 2**63 - 4096

# The process's groups; each mount's root, folder and kind; and the files that hold limits.
TREES = {
    "version 2, in Slurm": (
        f"0::/{TASK}",
        [("/", "", "cgroup2 cgroup2 rw")],
        {
            f"{TASK}/memory.max": "max",
            f"{TASK}/cpu.max": "max 100000",
            f"{JOB}/memory.max": 200_000_000,
            f"{JOB}/cpu.max": "50000 100000",
            "slurm/memory.max": 900_000_000,
            "slurm/cpu.max": "800000 100000",
            "slurm/uid_7/job_43/memory.max": 1,
        },
    ),
    "version 2, in a container": (
        "0::/",
        [("/", "", "cgroup2 cgroup2 rw")],
        {"memory.max": 200_000_000, "cpu.max": "100000 100000"},
    ),
    "version 1, in Slurm": (
        f"5:cpuset:/other\n4:memory:/{TASK}\n2:cpu,cpuacct:/{JOB}\n0::/",
        [("/", "memory", "cgroup cgroup rw,memory"), ("/", "cpu", "cgroup cgroup rw,cpu,cpuacct")],
        {
            f"memory/{TASK}/memory.limit_in_bytes": NONE_IN_VERSION_1,
            f"memory/{JOB}/memory.limit_in_bytes": 200_000_000,
            f"cpu/{JOB}/cpu.cfs_quota_us": 20_000,
            f"cpu/{JOB}/cpu.cfs_period_us": 20_000,
            "cpu/cpu.cfs_quota_us": -1,
            "cpu/cpu.cfs_period_us": 100_000,
        },
    ),
    "version 1, in a container under a limit": (
        "4:memory:/pods/a\n2:cpu:/pods/a",
        [
            ("/pods/a", "memory", "cgroup cgroup rw,memory"),
            ("/pods/a", "cpu", "cgroup cgroup rw,cpu"),
        ],
        {
            "memory/memory.limit_in_bytes": NONE_IN_VERSION_1,
            "memory/memory.stat": "cache 5\nhierarchical_memory_limit 200000000",
            "cpu/cpu.cfs_quota_us": 100_000,
            "cpu/cpu.cfs_period_us": 100_000,
        },
    ),
}
COUNT_THREADS = """
from omegaconf import DictConfig
from threadpoolctl import threadpool_info
from reseed import parallel, methods
from reseed.sweep import workers
libraries = max(library["num_threads"] for library in threadpool_info())
print(parallel.THREADS, libraries, workers.wanted(DictConfig({"n_jobs": -1})))
"""


def plant(folder, groups, mounts, files):
    """Returns the stand-in for /proc/self."""
    lines = (f"36 27 0:32 {root} {folder / at} rw shared:9 - {kind}" for root, at, kind in mounts)
    for name, text in (files | {"self/cgroup": groups, "self/mountinfo": "\n".join(lines)}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(f"{text}\n")
    return folder / "self"


def python(script):
    unlimited = {key: value for key, value in os.environ.items() if "NUM_THREADS" not in key}
    ended = subprocess.run([sys.executable, "-c", script], env=unlimited, capture_output=True)
    return (ended.stdout + ended.stderr).decode()


@pytest.mark.parametrize("tree", TREES)
def test_the_tightest_limit_on_the_way_to_the_root_holds(tmp_path, monkeypatch, tree):
    from reseed import limits

    monkeypatch.setattr(limits, "PROCESS", plant(tmp_path, *TREES[tree]))
    monkeypatch.setattr(memory, "total_memory", memory.total_memory.__wrapped__)
    memory.require_memory("It", 2e8, "")
    with pytest.raises(DoesNotFit, match=r"the limit on this job leaves 0\.2 GB"):
        memory.require_memory("It", 2e8 + 1, "")
    assert limits.cpu_quota() == 1
    monkeypatch.setattr(limits, "PROCESS", tmp_path / "not Linux")
    assert (limits.memory_limit(), limits.cpu_quota()) == (float("inf"), None)


@pytest.mark.parametrize("limit", ["quota", "affinity"])
def test_threads_and_workers_keep_to_the_cores_allowed(tmp_path, limit):
    process = plant(tmp_path, *TREES["version 2, in Slurm"])
    limiting = {
        "quota": f"from reseed import limits; limits.PROCESS = limits.Path('{process}')",
        "affinity": "import os; os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])",
    }
    assert python(limiting[limit] + COUNT_THREADS) == "1 1 1\n"


def test_a_fit_that_ulimit_would_kill_is_refused():
    script = """
import resource, numpy, psutil
from reseed import KMeans
room = psutil.Process().memory_info().vms + 1_600_000_000
resource.setrlimit(resource.RLIMIT_AS, (room, room))
KMeans(3).fit(numpy.eye(9))
KMeans(3).check(10_000, 10_000)
print("fits")
KMeans(3).check(10_000, room // 80_000 - 1000)
"""
    said = python(script)
    assert said.startswith("fits")
    assert "DoesNotFit: KMeans on 10,000 x" in said
