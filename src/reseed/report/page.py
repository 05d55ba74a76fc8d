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
from reseed.report.blocks import Animation, Block, Evidence, Picture, Table
from reseed.report.display import QUESTIONS
from reseed.report.figures import canvas
from reseed.report.figures.palette import Palette
from reseed.report.folder import file_name
from reseed.report.sections import SECTIONS, overview


def write_page(title: str, tables: dict[Study, dict[str, pd.DataFrame]], folder: Path) -> None:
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
                if (blocks := _prepare(section(evidence), folder, prefix))
            ]
            top = {"advice": recommend(study), "cautions": [*cautions(study)]}
            chapters.append(
                {"study": study, "sections": sections, "export": _export(study, several)} | top
            )

    templates = Environment(
        loader=PackageLoader("reseed.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    page = templates.get_template("index.html").render(
        title=title,
        overview=_prepare(overview.side_by_side(studies), folder) if several else [],
        chapters=chapters,
        questions=QUESTIONS,
        version=version("reseed"),
    )
    (folder / "index.html").write_text(page, encoding="utf-8")


def _prepare(blocks: Iterable[Block], folder: Path, prefix: str = "") -> list[dict[str, Any]]:
    """For the template, without the empty ones. Each figure is saved and let go at once."""
    prepared = []
    for block in blocks:
        fields = vars(block) | {"kind": type(block).__name__}
        if isinstance(block, Table) and block.cells.empty:
            continue
        if isinstance(block, Picture):
            if block.figure is None:
                continue
            file = f"figures/{_slug(prefix + block.file)}"
            canvas.save(block.figure, folder / file)
            svg = b64encode((folder / f"{file}.svg").read_bytes()).decode()
            narrow = block.figure.get_figwidth() <= canvas.WIDTH / 3
            fields |= {"figure": None, "file": file, "svg": svg, "narrow": narrow}
        if isinstance(block, Animation):
            file = f"figures/{_slug(prefix + block.file)}.gif"
            canvas.save_animation(block.frames, folder / file)
            fields |= {"file": file, "gif": b64encode((folder / file).read_bytes()).decode()}
        prepared.append(fields)
    return prepared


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
