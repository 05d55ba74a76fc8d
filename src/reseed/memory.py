"""This process's memory: what it cannot hold, and how often it is tidied."""

import gc
from contextlib import suppress
from functools import cache
from pathlib import Path

import psutil

from reseed.errors import DoesNotFit

CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


@cache
def total_memory() -> int:
    """In bytes. Not what is free just now: a command's outcome should not depend on the moment."""
    total = psutil.virtual_memory().total
    with suppress(OSError, ValueError):
        total = min(total, int(CONTAINER_LIMIT.read_text()))
    return total


def collect_garbage_rarely() -> None:
    """For reseed's own processes. At Python's default, collections double the time of imports."""
    gc.set_threshold(200_000, 20, 20)


def require_memory(what: str, needed: float, remedy: str) -> None:
    if needed > total_memory():
        raise DoesNotFit(
            f"{what} needs about {needed / 1e9:,.1f} GB of memory, and this machine has "
            f"{total_memory() / 1e9:,.1f} GB. {remedy}"
        )
