"""What a section of the page is made from, and what it is made of."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import pandas as pd
from matplotlib.figure import Figure

from reseed.report.figures.palette import Palette
from reseed.report.findings import Finding
from reseed.result import StudyResult


@dataclass(frozen=True)
class Evidence:
    study: StudyResult
    tables: dict[str, pd.DataFrame]  # by the name of their CSV file
    palette: Palette


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Text:
    lines: list[str]


@dataclass(frozen=True)
class Questions:
    findings: list[Finding]


@dataclass(frozen=True)
class Table:
    """Left off the page if it has no rows."""

    title: str
    caption: str
    cells: pd.DataFrame
    source: str  # the CSV file that has the numbers
    text_columns: int = 1  # the rest hold numbers
    folded: bool = False


@dataclass(frozen=True)
class Picture:
    """Left off the page if there is nothing to draw."""

    title: str
    caption: str
    draw: Callable[[], Figure | None]
    file: str  # without folder or suffix


@dataclass(frozen=True)
class Animation:
    """Folded away on the page, so that nothing moves unasked."""

    title: str
    frames: Iterable[Figure]
    file: str


Block = Heading | Text | Questions | Table | Picture | Animation
