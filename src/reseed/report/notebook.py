"""Single parts of a report, for a Python program or a notebook."""

import io
from collections.abc import Mapping
from functools import partial
from typing import TypeVar

import pandas as pd
from matplotlib.figure import Figure

from reseed.errors import ReseedError, did_you_mean
from reseed.report import page
from reseed.report.blocks import Evidence, Picture
from reseed.report.figures import canvas
from reseed.report.figures.palette import Palette
from reseed.report.sections import SECTIONS
from reseed.report.writing import TABLES
from reseed.result import StudyResult

Part = TypeVar("Part")


def table(study: StudyResult, name: str) -> pd.DataFrame:
    return _named(TABLES, name, "table")(study)


def plot(study: StudyResult, name: str | None) -> Figure:
    evidence = Evidence(study, {key: own(study) for key, own in TABLES.items()}, Palette([study]))
    blocks = (block for section in SECTIONS.values() for block in section(evidence))
    pictures = {page.slug(block.file): block for block in blocks if isinstance(block, Picture)}
    usual = next((key for key in pictures if key.startswith("trust-")), "stability")
    with canvas.drawing():
        if (figure := _named(pictures, name or usual, "figure").draw()) is None:
            raise ReseedError(f"This study has too few runs for the figure {name or usual!r}.")
    # A notebook shows plain figures only once pyplot has been loaded.
    vars(figure)["_repr_png_"] = partial(_png, figure)
    return figure


def html(study: StudyResult) -> str:
    return page.answer(study)


def _png(figure: Figure) -> bytes:
    with canvas.drawing():
        figure.savefig(picture := io.BytesIO(), format="png")
    return picture.getvalue()


def _named(parts: Mapping[str, Part], name: str, kind: str) -> Part:
    if name not in parts:
        hint, known = did_you_mean(name, parts), ", ".join(parts)
        raise ReseedError(f"There is no {kind} {name!r}.{hint} There are: {known}.")
    return parts[name]
