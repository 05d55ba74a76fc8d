"""Telling a run that is being logged from one whose process has died."""

import json
import socket
import time

import psutil

# A run is opened only after its fit, so one that stays open for this long has been abandoned.
PATIENCE_SECONDS = 600


def this_process() -> str:
    return json.dumps([socket.gethostname(), psutil.Process().pid, time.time()])


def is_gone(owner: str) -> bool:
    host, pid, opened = json.loads(owner)
    if time.time() - opened > PATIENCE_SECONDS:
        return True
    try:
        return host == socket.gethostname() and psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
