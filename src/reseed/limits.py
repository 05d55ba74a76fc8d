"""What Linux allows this process: by `ulimit`, and by the control groups of containers and Slurm.

Elsewhere these files are missing, which reads as no limit.
"""

import math
import os
import re
from collections.abc import Iterator
from pathlib import Path

PROCESS = Path("/proc/self")
STILL_TO_BE_MAPPED = 5e8  # by the compiler, and by the threads that a fit starts
NUMBER = r"^(\d+)"  # where there is no limit, the files say max, -1 or unlimited


def memory_limit() -> float:
    """In bytes."""
    limits = [_number(PROCESS / "limits", r"^Max data size +(\d+)"), _address_space()]
    for group in _groups("memory"):
        limits += [_number(group / "memory.max"), _number(group / "memory.limit_in_bytes")]
        # Version 1 also tells the limit of the groups that a container cannot see.
        limits += [_number(group / "memory.stat", r"^hierarchical_memory_limit (\d+)")]
    return min(limits)


def cpu_quota() -> int | None:
    """The cores' worth of time. A cpuset needs no reading: libraries see it as the affinity."""
    shares = [
        quota / period
        for group in _groups("cpu")
        for quota, period in [
            (_number(group / "cpu.max"), _number(group / "cpu.max", r" (\d+)")),
            (_number(group / "cpu.cfs_quota_us"), _number(group / "cpu.cfs_period_us")),
        ]
        if quota < math.inf
    ]
    return math.ceil(min(shares)) if shares else None


def _address_space() -> float:
    """What `ulimit -v` leaves. It also counts what libraries and threads reserve and never fill."""
    if (limit := _number(PROCESS / "limits", r"^Max address space +(\d+)")) == math.inf:
        return limit
    mapped = 1024 * _number(PROCESS / "status", r"^VmSize:\s+(\d+)")
    return max(limit - mapped - STILL_TO_BE_MAPPED, 0)


def _groups(controller: str) -> Iterator[Path]:
    """The folders of this process's group and of those above it, any of which may set a limit."""
    own = dict(re.findall(r"^\d+:([^:]*):(.*)$", _text(PROCESS / "cgroup"), re.M))
    mounts = r"^\S+ \S+ \S+ (\S+) (\S+) .* - cgroup(2?) \S+ (\S+)$"
    for root, folder, is_unified, options in re.findall(mounts, _text(PROCESS / "mountinfo"), re.M):
        if is_unified or controller in options.split(","):
            wanted = "" if is_unified else controller
            group = Path(next((own[names] for names in own if wanted in names.split(",")), root))
            below = group.relative_to(root) if group.is_relative_to(root) else Path()
            yield from (folder / level for level in [below, *below.parents])


def _number(file: Path, pattern: str = NUMBER) -> float:
    found = re.search(pattern, _text(file), re.M)
    return int(found[1]) if found else math.inf


def _text(file: Path) -> str:
    try:
        return os.fsdecode(file.read_bytes())
    except OSError:
        return ""
