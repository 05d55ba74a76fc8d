"""Clocks, and the form of a result."""

import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple


class Row(NamedTuple):
    work: str
    ours: float
    peer: str = ""
    theirs: float = 0
    note: str = ""

    def __str__(self) -> str:
        if not self.peer:
            return f"| {self.work} | {duration(self.ours)} | | | | {self.note} |"
        ratio = self.theirs / self.ours
        cells = [self.work, duration(self.ours), self.peer, duration(self.theirs)]
        cells += [f"{ratio:,.{0 if ratio > 20 else 2}f}x", self.note]
        return f"| {' | '.join(cells)} |"


class Usage(NamedTuple):
    seconds: float
    gigabytes: float  # peak resident memory, mapped cache files included


def duration(seconds: float) -> str:
    return (
        f"{seconds / 3600:.1f} h"
        if seconds > 3600
        else f"{seconds:.{3 if seconds < 1000 else 4}g} s"
    )


def timed(work: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    work(*arguments)
    return time.perf_counter() - start


def median_over_seeds(fit: Callable[[int], object], seeds: int = 7) -> float:
    """After one fit that is not counted, because it loads the compiled kernels."""
    fit(0)
    return statistics.median(timed(fit, seed) for seed in range(1000, 1000 + seeds))


@contextmanager
def empty_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)


def own_environment(folder: Path) -> dict[str, str]:
    return os.environ | {"RESEED_CACHE_DIR": str(folder / "cache"), "MLFLOW_TRACKING_URI": ""}


def python(folder: Path, *arguments: str, **variables: str) -> Usage:
    """A whole process, run in `folder` with its cache and its store there."""
    environment = own_environment(folder) | variables
    start = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, *arguments], cwd=folder, env=environment, stdout=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{arguments} failed")
    unit = 1 if sys.platform == "darwin" else 1024
    return Usage(time.perf_counter() - start, usage.ru_maxrss * unit / 1e9)


def reseed(folder: Path, command: str, **variables: str) -> Usage:
    return python(folder, "-m", "reseed", *shlex.split(command), **variables)
