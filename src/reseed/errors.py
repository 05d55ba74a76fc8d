"""Errors that the user can mend. The command line prints them without a traceback."""

import json
import re
import shlex
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from difflib import get_close_matches
from pathlib import Path
from tempfile import gettempdir

from reseed.console import printable

# The folders of an absolute path. Only between quotes can their names hold spaces.
ROOT = r"(?:~|[A-Za-z]:)?[/\\]"
FOLDERS = re.compile(rf"""(['"](?:[\w./]+=)?){ROOT}[^'"\n]*[/\\]|(^|[\s=,(\[]){ROOT}[^\s,]*[/\\]""")
NEEDS_QUOTES = re.compile(r""",|^[\['"]|^null$""")  # as one of a list of names

DataKeys = Mapping[str, object]

_keys: ContextVar[Mapping[str, str] | None] = ContextVar("keys", default=None)


class ReseedError(ValueError):
    """A mistake in the command, the data or the store. The message names cause and remedy."""

    def __str__(self) -> str:
        return printable(super().__str__())  # from Python, it is a traceback that prints it


class DoesNotFit(ReseedError):
    """A valid setting that this data is too small or too large for. Presets leave it out.

    The cause and the remedy are whole sentences.
    """

    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__(cause, remedy)
        self.cause, self.remedy = printable(cause), printable(remedy)

    def __str__(self) -> str:
        return printable(" ".join(self.args))


class Unclear(ReseedError):
    """The evidence does not settle what some data means.

    `readings` has, for each case that may hold, the `data.*` settings that say so.
    """

    def __init__(self, question: str, readings: Mapping[str, DataKeys] | None = None) -> None:
        super().__init__(question)
        self.readings = readings or {}
        self.spell: Callable[[DataKeys], str] = lambda settings: shlex.join(as_keys(settings))

    def __str__(self) -> str:
        cases = (f"\nIf {case}:\n  {self.spell(own)}" for case, own in self.readings.items())
        return printable("".join([self.args[0], *cases]))


def as_keys(settings: DataKeys) -> list[str]:
    """As arguments of a command."""

    def typed(value: object) -> object:
        if isinstance(value, list):
            return as_one_argument(value)
        return json.dumps(value) if isinstance(value, bool) else value

    return [f"data.{key}={typed(value)}" for key, value in settings.items()]


def as_one_argument(names: list[str]) -> str:
    if len(names) == 1 and not NEEDS_QUOTES.search(names[0]):
        return names[0]
    quoted = (f'"{name}"' if "'" in name else f"'{name}'" for name in names)
    typed = (
        own if NEEDS_QUOTES.search(name) else name for name, own in zip(names, quoted, strict=True)
    )
    return f"[{','.join(typed)}]"


class Halt(ReseedError):
    """The store, a disk or a device is out of use, so that every later run would fail too."""

    @classmethod
    def of(cls, error: OSError) -> "Halt":
        place = error.filename or f"{Path.cwd()} or {gettempdir()}"
        return cls(
            f"Could not use {place} ({error.strerror or error}). Check the "
            "free space and permissions, and run the command again. Finished runs are kept."
        )


def named(argument: str) -> str:
    """What the user calls this Python argument. Errors and warnings are worded with it."""
    return (_keys.get() or {}).get(argument, argument)


@contextmanager
def arguments_named(keys: Mapping[str, str]) -> Iterator[None]:
    """Within it, messages call arguments by these keys, as with `{"n_clusters": "k"}`."""
    token = _keys.set(keys)
    try:
        yield
    finally:
        _keys.reset(token)


def require_name(name: object) -> None:
    """Of an experiment."""
    if not isinstance(name, str) or not name:
        given = f"a {type(name).__name__}" if name else "empty"
        raise ReseedError(f"The study's name must be text, such as 'cohort', but it is {given}.")


def without_folders(message: str) -> str:
    """For runs and reports, which other people see. A path tells its user's name, and more."""
    return FOLDERS.sub(r"\1\2…/", message)


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A sentence, with a leading space, that offers the near matches; empty if there are none."""
    by_folded = {choice.casefold(): choice for choice in choices}
    near = [repr(by_folded[match]) for match in get_close_matches(word.casefold(), by_folded)]
    return f" Did you mean {' or '.join(near)}?" if near else ""
