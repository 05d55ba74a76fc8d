"""Stopping a fit at its own time limit, and a job at its queue's."""

import os
import pickle
import signal
import threading
import traceback
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cache
from multiprocessing.connection import Connection
from multiprocessing.util import Finalize
from pathlib import Path
from typing import Any, TypeVar

from joblib import wrap_non_picklable_objects
from joblib.externals.loky.backend import get_context
from joblib.externals.loky.backend.utils import kill_process_tree

from reseed.errors import ReseedError
from reseed.sweep import processes

MOST_MINUTES = 30_000  # timers overflow at 25 days
CRASHED = "The method crashed, or was killed for lack of memory. Try it on fewer samples."

Result = TypeVar("Result")


class Overrun(ReseedError):
    """A fit passed its time limit."""

    @classmethod
    def of(cls, minutes: float) -> "Overrun":
        return cls(
            f"A fit was stopped at max_fit_minutes={minutes:g}, and the seeds after it were not "
            "tried. Raise that key, or use fewer samples or features."
        )


class _Unwinding(BaseException):
    """No `except Exception`, ours or a library's, takes this for a failure of its own."""


def within(minutes: float | None, fit: Callable[[], Result], *, foreign: bool) -> Result:
    """`fit()`, or `Overrun`.

    An alarm stops reseed's own methods, whose compiled loops all come back to Python. Foreign
    code may never do so, and therefore runs in a process that can be killed.
    """
    if minutes is None:
        return fit()
    has_alarm = hasattr(signal, "SIGALRM") and threading.current_thread() is threading.main_thread()
    return _by_alarm(minutes, fit) if has_alarm and not foreign else _apart(minutes, fit)


def until_the_queue_stops_it() -> AbstractContextManager[None]:
    """At a job's time limit submitit raises an ordinary error, wherever the job happens to be."""
    from submitit import JobEnvironment

    number = signal.Signals[f"SIG{JobEnvironment.USR_SIG}"]
    return _interrupted_by(number, signal.getsignal(number))


def stop_process() -> None:
    """After a sweep, since the process holds that sweep's data."""
    if _process.cache_info().currsize:
        process, pipe = _process()
        _process.cache_clear()
        kill_process_tree(process)
        pipe.close()


def _by_alarm(minutes: float, fit: Callable[[], Result]) -> Result:
    def ring(*_: object) -> None:
        raise Overrun.of(minutes)

    callers_timer = signal.setitimer(signal.ITIMER_REAL, 0)
    try:
        with _interrupted_by(signal.SIGALRM, ring):
            signal.setitimer(signal.ITIMER_REAL, 60 * minutes)
            try:
                return fit()
            finally:
                signal.setitimer(signal.ITIMER_REAL, 0)
    finally:
        signal.setitimer(signal.ITIMER_REAL, *callers_timer)


@contextmanager
def _interrupted_by(number: int, handler: Any) -> Iterator[None]:
    """An error that the signal's handler raises comes out of the block, whatever lies between."""
    errors: list[Exception] = []

    def handle(*arguments: object) -> None:
        try:
            handler(*arguments)
        except Exception as error:
            errors.append(error)
            raise _Unwinding from None

    previous = signal.signal(number, handle)
    try:
        yield
    finally:
        signal.signal(number, previous)
        if errors:
            raise errors[0]


def _apart(minutes: float, fit: Callable[[], Result]) -> Result:
    try:
        _, pipe = _process()
        pipe.send((Path.cwd(), wrap_non_picklable_objects(fit, keep_wrapper=False)))
        pipe.recv()  # its imports count against no limit
        if not pipe.poll(60 * minutes):
            raise Overrun.of(minutes)
        outcome = pipe.recv()
    except BaseException as error:
        stop_process()
        if isinstance(error, EOFError | ConnectionError):
            raise ReseedError(CRASHED) from None
        raise
    if isinstance(outcome, Exception):
        raise outcome
    return outcome


@cache
def _process() -> tuple[Any, Connection]:
    """Not an executor, whose semaphores would leak whenever a sweep kills its workers."""
    context = get_context("loky")  # which does not run the user's script again
    ours, theirs = context.Pipe()
    process = context.Process(target=_serve, args=(theirs, os.getpid()))
    with processes.ignoring_ctrl_c(), theirs:
        process.start()
    Finalize(None, stop_process, exitpriority=0)  # or Python would wait for it at exit
    return process, ours


def _serve(pipe: Connection, parent: int) -> None:
    processes.serve(parent)
    with suppress(EOFError, ConnectionError):  # the sweep was killed
        while True:
            request = pipe.recv_bytes()
            try:
                try:
                    folder, fit = pickle.loads(request)
                finally:
                    pipe.send("started")
                os.chdir(folder)
                pipe.send(fit())
            except Exception as error:
                pipe.send(_portable(error))


def _portable(error: Exception) -> Exception:
    """The error itself, or its words if another process could not rebuild it."""
    error.add_note(traceback.format_exc())
    with suppress(Exception):
        return pickle.loads(pickle.dumps(error))
    return ReseedError(f"{type(error).__name__}: {error}")
