"""All that reseed prints. Users' text cannot steer the terminal, and no encoding is too small."""

import re
from collections.abc import Iterator

from rich.console import Console, ConsoleOptions, RenderableType
from rich.segment import Segment

# Control codes but for the line feed, and the marks that reverse the direction of what follows.
CONTROL_CODES = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
BEYOND_ASCII = re.compile(r"[^\x00-\x7f]")
PLAIN_SIGNS = {"…": "...", "–": "-", "±": "+/-", "×": "x"}


def printable(text: str, encoding: str = "utf-8") -> str:
    r"""Spells out control codes, and letters that the encoding lacks: \x1b, \u03b2."""

    def encodable(found: re.Match[str]) -> str:
        is_known = found[0].encode(encoding, "ignore")
        return found[0] if is_known else PLAIN_SIGNS.get(found[0]) or _escaped(found)

    return BEYOND_ASCII.sub(encodable, CONTROL_CODES.sub(_escaped, text))


def _escaped(found: re.Match[str]) -> str:
    return found[0].encode("unicode_escape").decode()


class _Console(Console):
    def __init__(self, *, stderr: bool = False) -> None:
        super().__init__(stderr=stderr, markup=False, emoji=False, highlight=False)

    def render(
        self, renderable: RenderableType, options: ConsoleOptions | None = None
    ) -> Iterator[Segment]:
        """Every line, table and progress bar passes through here."""
        for text, style, control in super().render(renderable, options):
            yield Segment(text if control else printable(text, self.encoding), style, control)


console, _errors = _Console(), _Console(stderr=True)


def say(message: str, style: str | None = None) -> None:
    console.print(printable(message), style=style, soft_wrap=True)


def complain(message: str) -> None:
    _errors.print(printable(message), soft_wrap=True)
