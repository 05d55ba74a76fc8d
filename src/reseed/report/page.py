"""The studies as one HTML file, with their figures beside it."""

import re
from base64 import b64encode
from collections.abc import Iterable, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from reseed.errors import without_folders
from reseed.failures import guard
from reseed.files import file_name
from reseed.report import artefacts, subtypes, versus
from reseed.report.advice import Advice, advice, export_command
from reseed.report.blocks import Animation, Block, Evidence, Picture, Table, Text
from reseed.report.display import QUESTIONS
from reseed.report.figures import canvas
from reseed.report.figures.palette import Palette
from reseed.report.findings import cautions
from reseed.report.folder import PAGE
from reseed.report.sections import SECTIONS, overview
from reseed.result import Purpose, StudyResult
from reseed.result.comparison import Comparison

TEMPLATES = Environment(
    loader=PackageLoader("reseed.report"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def write_page(
    title: str,
    tables: dict[StudyResult, dict[str, pd.DataFrame]],
    folder: Path,
    failed: list[str],
    comparisons: Sequence[Comparison],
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
                {"title": name, "id": slug(prefix + name), "blocks": blocks}
                for name, section in SECTIONS.items()
                if (blocks := _prepare(name, section(evidence), folder, prefix))
            ]
            top = answer(study, failed)
            chapters.append({"study": study, "sections": sections, "answer": top})
        compared = [
            {"title": versus.title(own), "verdicts": versus.verdicts(own)}
            | {"blocks": _prepare("Comparison", overview.correspondence(own), folder)}
            for own in comparisons
        ]
    page = TEMPLATES.get_template("index.html").render(
        title=title,
        overview=_prepare("Overview", overview.side_by_side(studies), folder) if several else [],
        comparisons=compared,
        chapters=chapters,
        version=version("reseed"),
    )
    (folder / PAGE).write_text(page, encoding="utf-8")


def answer(study: StudyResult, failed: Sequence[str] = ()) -> str:
    """The top of the page."""
    own: dict[str, Advice] = {}
    with guard("The answer") as lines:
        for purpose, given in advice(study).items():
            own[QUESTIONS[purpose]] = given
            if purpose is Purpose.ANSWER and study.answer:
                found = artefacts.checks(study, study.answer.configuration).items()
                own |= {question: Advice(first, reasons) for question, (first, *reasons) in found}
        if study.subtypes:
            first, *reasons = map(without_folders, subtypes.verdict(study.subtypes))
            own[subtypes.QUESTION] = Advice(first, reasons)
        lines += map(without_folders, cautions(study))
    parts = {"advice": own, "export": export_command(study), "cautions": [*lines, *failed]}
    return TEMPLATES.get_template("answer.html").render(study=study, **parts)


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
            file = f"figures/{slug(prefix + block.file)}"
            canvas.save(figure, folder / file)
            svg = b64encode((folder / f"{file}.svg").read_bytes()).decode()
            narrow = figure.get_figwidth() <= canvas.WIDTH / 3
            return fields | {"file": file, "svg": svg, "narrow": narrow}
        case Animation():
            file = f"figures/{slug(prefix + block.file)}.gif"
            canvas.save_animation(block.frames, folder / file)
            return fields | {"file": file, "gif": b64encode((folder / file).read_bytes()).decode()}
    return fields


def slug(text: str) -> str:
    return file_name(re.sub(r"\W+", "-", text.lower()))
