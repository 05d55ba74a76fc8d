"""Telling a run that is being logged from one whose process has died."""

import hashlib
import json
import socket
import time
from pathlib import Path

import psutil

# A run is opened only after its fit, so one that stays open for this long has been abandoned.
PATIENCE_SECONDS = 600
BOOT_ID = Path("/proc/sys/kernel/random/boot_id")


def this_process() -> str:
    return json.dumps([_this_machine(), psutil.Process().pid, time.time()])


def is_gone(owner: str) -> bool:
    machine, pid, opened = json.loads(owner)
    if time.time() - opened > PATIENCE_SECONDS:
        return True
    is_here = machine in (_this_machine(), socket.gethostname())  # release 0.1.0 wrote the name
    try:
        return is_here and psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def _this_machine() -> str:
    """Stores are shared, so not its name; and a hash of the name alone could be guessed."""
    secret = BOOT_ID.read_text() if BOOT_ID.exists() else psutil.boot_time()
    return hashlib.sha256(f"{secret} {socket.gethostname()}".encode()).hexdigest()[:16]
