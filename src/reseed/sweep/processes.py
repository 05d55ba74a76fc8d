"""What every process that a sweep starts must do: leave Ctrl-C to the sweep, and end with it."""

import math
import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

import psutil
from joblib.externals.loky import process_executor

from reseed.memory import collect_garbage_rarely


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
