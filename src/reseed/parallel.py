"""Threads for kernels that release the GIL.

OpenMP's threads spin while they wait, which makes short kernels many times slower on a machine
whose cores are busy. These threads sleep.
"""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numba

THREADS: int = numba.config.NUMBA_NUM_THREADS  # type: ignore[attr-defined]
LEAST_WORK = 2**18  # cells; for fewer, waking a thread costs more than it saves


def split_among_threads(
    kernel: Callable[..., None], length: int, work: int, *given: object
) -> None:
    """Call `kernel(part, *given)` for slices that together cover `length` independent items."""
    count = min(THREADS, max(work // LEAST_WORK, 1))
    first, *others = (slice(length * i // count, length * (i + 1) // count) for i in range(count))
    running = [_pool(os.getpid()).submit(kernel, part, *given) for part in others]
    kernel(first, *given)
    for task in running:
        task.result()


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One for each process, because threads do not survive a fork."""
    return ThreadPoolExecutor(THREADS - 1)
