"""A part of a report that fails must not cost the others."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from reseed.console import say
from reseed.errors import ReseedError

FAILED = "could not be made, through a fault in reseed"


@contextmanager
def guard(part: str) -> Iterator[list[str]]:
    """Lines for the page. If the body fails, they get one that says so, and the report goes on.

    The error's own message may name folders, so only the terminal shows it.
    """
    lines: list[str] = []
    try:
        yield lines
    except (ReseedError, OSError):  # the user can mend these, and gets a whole report then
        raise
    except Exception as error:
        place = traceback.extract_tb(error.__traceback__)[-1]
        lines.append(f"{part} {FAILED} ({type(error).__name__}).")
        say(f"{lines[-1]} {Path(place.filename).name}:{place.lineno}: {error}", style="yellow")
