"""What all figures share: their style, their text and their saving."""

import re
import warnings
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.cm import ScalarMappable
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from PIL import Image

from reseed.report.figures.palette import INK, MUTED

WIDTH = 10.0  # inches; the width of the page's column
LETTER = 0.075  # inches; a generous mean width, for making room for names
STYLE = {
    "text.parse_math": False,
    "font.size": 9,
    "font.sans-serif": ["DejaVu Sans", "Helvetica", "Arial"],
    "text.color": INK,
    "axes.titlesize": 9,
    "axes.titley": 1.0,  # a fixed place saves measuring the axes for every title
    "axes.edgecolor": MUTED,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "figure.constrained_layout.hspace": 0.06,
    "figure.constrained_layout.wspace": 0.05,
    "grid.color": "#e3e6ea",
    "lines.markersize": 5.5,
    "legend.frameon": False,
    "savefig.dpi": 130,
    "svg.fonttype": "none",  # the viewer sets the text, and has fonts for every script
    "svg.hashsalt": "reseed",  # the same figure gives the same file
}


@contextmanager
def drawing() -> Iterator[None]:
    """Figures are made and saved within this. It restores the caller's settings on leaving."""
    with matplotlib.style.context(["default", STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def panels(
    count: int, height: float, width: float = WIDTH, *, wrap: bool = True
) -> tuple[Figure, list[Axes]]:
    """A figure with `count` panels, each `height` inches high. More than three wrap in twos."""
    columns = 2 if wrap and count > 3 else count
    rows = -(-count // columns)
    figure = Figure((width, height * rows), layout="constrained")
    grid = figure.add_gridspec(rows, columns)
    return figure, [figure.add_subplot(grid[index]) for index in range(count)]


def label(text: str, most: int = 36) -> str:
    """The user's text, fit to draw. Similar names tend to differ at an end, so the middle goes."""
    text = re.sub(r"[\x00-\x1f\x7f-\x9f\ufffe\uffff]", " ", text)
    return text if len(text) <= most else f"{text[: most // 2]}…{text[1 - most // 2 :]}"


def legend(figure: Figure, entries: Mapping[str, Artist], **options: Any) -> None:
    """To the right of the panels. The figure grows if the legend is the taller."""
    blank = [""] * len(entries)  # matplotlib may drop a label that starts with an underscore
    box = figure.legend(list(entries.values()), blank, loc="outside right upper", **options)
    for text, name in zip(box.get_texts(), entries, strict=True):
        text.set_text(label(name, 50))
    figure.set_figheight(max(figure.get_figheight(), 0.195 * len(entries) + 0.4))


def line_legend(figure: Figure, looks: Mapping[str, dict[str, Any]]) -> None:
    lines = {name: Line2D([], [], **look) for name, look in looks.items()}
    legend(figure, lines, handlelength=3)


def colour_bar(figure: Figure, axes: Axes, colours: ScalarMappable, title: str) -> None:
    """Below a figure's only axes, and the same size whatever their shape."""
    width, height = figure.get_size_inches()
    length = min(2.6, 0.75 * width)
    figure.colorbar(
        colours, ax=axes, location="bottom", label=title,
        ticks=MaxNLocator(5, steps=[1, 2, 5, 10]),
        shrink=length / width, aspect=length / 0.11, fraction=0.2 / height, pad=0.1 / height,
    )  # fmt: skip


def save(figure: Figure, stem: Path) -> None:
    """As PNG and SVG, from one layout pass."""
    if engine := figure.get_layout_engine():
        engine.execute(figure)
        figure.set_layout_engine(None)
    stem.parent.mkdir(exist_ok=True)
    figure.savefig(f"{stem}.png")
    figure.savefig(f"{stem}.svg", metadata={"Date": None})


def save_animation(frames: Iterable[Figure], path: Path) -> None:
    images = []
    for figure in frames:
        surface = FigureCanvasAgg(figure)
        surface.draw()
        pixels = Image.fromarray(np.asarray(surface.buffer_rgba())).convert("RGB")
        images.append(pixels.quantize(64, Image.Quantize.FASTOCTREE))
    milliseconds = [300] * (len(images) - 1) + [2500]
    images[0].save(path, save_all=True, append_images=images[1:], duration=milliseconds, loop=0)
