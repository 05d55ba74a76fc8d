"""The processes of Hydra's joblib launcher: started early, and ended with their sweep.

Nothing slow is imported here, so that they can start while the sweep's own imports still run.
"""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from importlib import import_module

from hydra.core.utils import env_override
from joblib import Parallel, delayed, effective_n_jobs
from joblib.externals.loky import get_reusable_executor
from omegaconf import DictConfig

from reseed.errors import ReseedError
from reseed.limits import cpu_quota
from reseed.sweep.processes import ignoring_ctrl_c, serve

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
        starting = parallel(delayed(_get_ready)(os.getpid()) for _ in range(min(count, MOST_EARLY)))
    try:
        yield
    finally:
        stop()
        with suppress(RuntimeError):  # they were stopped before they were ready
            list(starting)


def stop() -> None:
    """Idle workers would keep their memory, and serve the next sweep with stale data."""
    get_reusable_executor(reuse=True).shutdown(kill_workers=True)


def _get_ready(parent: int) -> None:
    serve(parent)
    import_module("reseed.sweep.train")
