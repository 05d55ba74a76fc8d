"""The processes of Hydra's joblib launcher: started early, and ended with their sweep.

Nothing slow is imported here, so that they can start while the sweep's own imports still run.
"""

import math
import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cache
from importlib import import_module

import psutil
from hydra.core.utils import env_override
from joblib import Parallel, delayed, effective_n_jobs
from joblib.externals.loky import get_reusable_executor, process_executor
from omegaconf import DictConfig

from reseed.errors import ReseedError
from reseed.limits import cpu_quota
from reseed.memory import collect_garbage_rarely

MOST_EARLY = 8  # each then holds its libraries in memory, and the sweep may not need it


def wanted(launcher: DictConfig) -> int:
    if not (n_jobs := launcher.get("n_jobs", 1)):
        raise ReseedError("hydra.launcher.n_jobs=0 is not allowed. Use -1 for a worker per core.")
    with within_cpu_quota():
        return effective_n_jobs(n_jobs)


def within_cpu_quota() -> AbstractContextManager[None]:
    """For the number of workers and of their threads. joblib sees only the outermost group's."""
    quota = os.environ.get("LOKY_MAX_CPU_COUNT") or cpu_quota()
    return env_override({"LOKY_MAX_CPU_COUNT": str(quota)} if quota else {})


@contextmanager
def started_early(launcher: DictConfig) -> Iterator[None]:
    """joblib keeps its workers between like calls, so the launcher finds these ready."""
    if (count := wanted(launcher)) == 1:
        yield
        return
    alike = {key: launcher[key] for key in ("temp_folder", "max_nbytes", "mmap_mode")}
    parallel = Parallel(count, "loky", "generator", batch_size=1, **alike)
    with ignoring_ctrl_c():
        starting = parallel(delayed(get_ready)(os.getpid()) for _ in range(min(count, MOST_EARLY)))
    try:
        yield
    finally:
        stop()
        with suppress(RuntimeError):  # they were stopped before they were ready
            list(starting)


def stop() -> None:
    """Idle workers would keep their memory, and serve the next sweep with stale data."""
    get_reusable_executor(reuse=True).shutdown(kill_workers=True)


@cache
def serve(parent: int) -> None:
    """Make this process a worker of that sweep."""
    collect_garbage_rarely()
    # joblib would take the mapped data for a leak, and replace the worker, with a warning.
    process_executor._MAX_MEMORY_LEAK_SIZE = math.inf
    threading.Thread(target=_end_with, args=(parent, os.getppid()), daemon=True).start()


@contextmanager
def ignoring_ctrl_c() -> Iterator[None]:
    """Processes started here inherit that. The sweep stops them, without a traceback from each."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


def _end_with(sweep: int, launcher: int) -> None:
    """A worker that outlived a killed sweep would hold its memory, and race with its rerun."""
    while psutil.pid_exists(sweep) and os.getppid() == launcher:
        time.sleep(0.2)
    os._exit(1)


def get_ready(parent: int) -> None:
    serve(parent)
    import_module("reseed.sweep.train")
