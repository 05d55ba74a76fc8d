"""The studies as one HTML file, with their figures beside it."""

import re
import shlex
from base64 import b64encode
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from reseed.aggregation import Study
from reseed.aggregation.findings import cautions
from reseed.aggregation.recommendation import in_focus, recommend
from reseed.errors import without_folders
from reseed.report.blocks import Animation, Block, Evidence, Picture, Table, Text
from reseed.report.display import QUESTIONS
from reseed.report.failures import guard
from reseed.report.figures import canvas
from reseed.report.figures.palette import Palette
from reseed.report.folder import PAGE, file_name
from reseed.report.sections import SECTIONS, overview


def write_page(
    title: str, tables: dict[Study, dict[str, pd.DataFrame]], folder: Path, failed: list[str]
) -> None:
    """`failed` are lines about tables that could not be made."""
    studies = list(tables)
    palette, several = Palette(studies), len(studies) > 1
    chapters = []
    with canvas.drawing():
        for number, study in enumerate(studies, 1):
            evidence = Evidence(study, tables[study], palette)
            prefix = f"{number}-" if several else ""
            sections = [
                {"title": name, "id": _slug(prefix + name), "blocks": blocks}
                for name, section in SECTIONS.items()
                if (blocks := _prepare(name, section(evidence), folder, prefix))
            ]
            chapter = {"study": study, "sections": sections, "advice": [], "export": ""}
            with guard("The answer") as lines:
                chapter |= {"advice": recommend(study), "export": _export(study, several)}
                lines += map(without_folders, cautions(study))
            chapters.append(chapter | {"cautions": [*lines, *failed]})

    templates = Environment(
        loader=PackageLoader("reseed.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = templates.get_template("index.html").render(
        title=title,
        overview=_prepare("Overview", overview.side_by_side(studies), folder) if several else [],
        chapters=chapters,
        questions=QUESTIONS,
        version=version("reseed"),
    )
    (folder / PAGE).write_text(page, encoding="utf-8")


def _prepare(
    section: str, blocks: Iterable[Block], folder: Path, prefix: str = ""
) -> list[dict[str, Any]]:
    """For the template, without the empty ones. What fails is replaced by a line that says so."""
    prepared: list[dict[str, Any] | None] = []
    with guard(f"The section '{section}'") as of_section:
        for block in blocks:
            with guard(f"'{getattr(block, 'title', section)}'") as of_block:
                prepared.append(_fields(block, folder, prefix))
            prepared.append(_fields(Text(of_block), folder, prefix))
    prepared.append(_fields(Text(of_section), folder, prefix))
    return list(filter(None, prepared))


def _fields(block: Block, folder: Path, prefix: str) -> dict[str, Any] | None:
    """A figure is saved and let go at once."""
    fields = vars(block) | {"kind": type(block).__name__}
    match block:
        case Text():
            return fields if block.lines else None
        case Table():
            return None if block.cells.empty else fields
        case Picture():
            if (figure := block.draw()) is None:
                return None
            file = f"figures/{_slug(prefix + block.file)}"
            canvas.save(figure, folder / file)
            svg = b64encode((folder / f"{file}.svg").read_bytes()).decode()
            narrow = figure.get_figwidth() <= canvas.WIDTH / 3
            return fields | {"file": file, "svg": svg, "narrow": narrow}
        case Animation():
            file = f"figures/{_slug(prefix + block.file)}.gif"
            canvas.save_animation(block.frames, folder / file)
            return fields | {"file": file, "gif": b64encode((folder / file).read_bytes()).decode()}
    return fields


def _export(study: Study, one_of_several: bool) -> str:
    """The command that writes the first recommended configuration's clusters."""
    first = next(iter(in_focus(study)), None)
    if first is None:
        return ""
    words = [f"name={first.experiment}", f"config={first.runs[0].identity.configuration}"]
    words += [f"data={study.data.fingerprint[:6]}"] * one_of_several
    return shlex.join(["reseed", "export", *words])


def _slug(text: str) -> str:
    return file_name(re.sub(r"\W+", "-", text.lower()))
