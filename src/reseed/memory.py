"""This process's memory: what it cannot hold, and how often it is tidied."""

import gc
from functools import cache

import psutil

from reseed.errors import DoesNotFit
from reseed.limits import memory_limit


@cache
def total_memory() -> int:
    """In bytes. Not what is free just now: a command's outcome should not depend on the moment."""
    return int(min(psutil.virtual_memory().total, memory_limit()))


def collect_garbage_rarely() -> None:
    """For reseed's own processes. At Python's default, collections double the time of imports."""
    gc.set_threshold(200_000, 20, 20)


def require_memory(what: str, needed: float, remedy: str) -> None:
    if needed > total_memory():
        is_limited = total_memory() < psutil.virtual_memory().total
        holder = "the limit on this job leaves" if is_limited else "this machine has"
        raise DoesNotFit(
            f"{what} needs about {needed / 1e9:,.1f} GB of memory, and {holder} "
            f"{total_memory() / 1e9:,.1f} GB.",
            remedy,
        )
