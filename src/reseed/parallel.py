"""Threads for kernels that release the GIL.

OpenMP's threads spin while they wait, which makes short kernels many times slower on a machine
whose cores are busy. These threads sleep.
"""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import cache
from importlib import import_module
from typing import Any, TypeVar

import numba
from threadpoolctl import ThreadpoolController

from reseed.limits import cpu_quota

LEAST_WORK = 2**18  # cells; for fewer, waking a thread costs more than it saves

Item = TypeVar("Item")
Result = TypeVar("Result")

_this_thread = threading.local()
_limits: list[Any] = []
_limits_lock = threading.Lock()


def _threads_within_quota() -> int:
    """Libraries start a thread for each core that they see, and under a quota all then stall."""
    threads: int = numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
    if (quota := cpu_quota()) is None:
        return threads
    import_module("sklearn")  # and with it OpenMP, and the BLAS of NumPy and of SciPy
    for library in ThreadpoolController().lib_controllers:
        library.set_num_threads(min(library.num_threads, quota))
    return min(threads, quota)


THREADS = _threads_within_quota()


def split_among_threads(
    kernel: Callable[..., None], length: int, work: int, *given: object
) -> None:
    """Call `kernel(part, *given)` for slices that together cover `length` independent items."""
    count = min(THREADS, length, work // LEAST_WORK)
    if count < 2 or getattr(_this_thread, "busy", False):
        kernel(slice(0, length), *given)
        return
    first, *others = (slice(length * i // count, length * (i + 1) // count) for i in range(count))
    running = [_pool(os.getpid()).submit(_as_one_part, kernel, part, *given) for part in others]
    try:
        _as_one_part(kernel, first, *given)
    finally:
        wait(running)
    for task in running:
        task.result()


def map_among_threads(function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """For NumPy code on pieces that fit in a core's cache. Each keeps its BLAS calls to itself."""
    if min(THREADS, len(items)) < 2:
        return list(map(function, items))
    results: dict[int, list[Result]] = {}

    def run(part: slice) -> None:
        results[part.start] = list(map(function, items[part]))

    with one_blas_thread():
        split_among_threads(run, len(items), len(items) * LEAST_WORK)
    return [result for start in sorted(results) for result in results[start]]


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The limit is the whole process's, so of several threads the last to leave lifts it."""
    with _limits_lock:
        _limits.append(_libraries().limit(limits=1, user_api="blas"))
    try:
        yield
    finally:
        with _limits_lock:
            _limits.pop().restore_original_limits()


def _as_one_part(kernel: Callable[..., None], *given: object) -> None:
    """A part that split itself again would wait for threads that are all taken."""
    _this_thread.busy = True
    try:
        kernel(*given)
    finally:
        _this_thread.busy = False


@cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController()


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One for each process, because threads do not survive a fork."""
    return ThreadPoolExecutor(THREADS - 1)
