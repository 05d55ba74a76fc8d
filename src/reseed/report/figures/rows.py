"""Figures with a row per configuration or class, which leaves room for long names."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cbook import boxplot_stats
from matplotlib.figure import Figure

from reseed.report.display import noise_note
from reseed.report.figures.canvas import LETTER, WIDTH, label, panels
from reseed.report.figures.palette import INK, Palette
from reseed.result import Configuration, StudyResult

ROW_HEIGHT = 0.23  # inches


def configuration_name(configuration: Configuration) -> str:
    return label(configuration.title, 52) + noise_note(configuration)


def class_name(study: StudyResult, index: int, palette: Palette, most: int = 32) -> str:
    """With its tag, which also tells apart names that were cut to the same letters."""
    tag = palette.tags[name := study.data.classes[index]]
    return f"Class {name}" if tag == name else f"{tag} · {label(name, most)}"


def row_panels(names: list[str], count: int) -> tuple[Figure, list[Axes]]:
    """Panels side by side. Row i lies at y = i, the first at the top."""
    width = max(WIDTH, LETTER * max(map(len, names)) + 1.8 * count)
    figure, all_axes = panels(count, 0.95 + ROW_HEIGHT * len(names), width, wrap=False)
    for axes in all_axes:
        axes.set(ylim=(len(names) - 0.5, -0.5), yticks=[])
        axes.grid(axis="x")
        for row in range(0, len(names), 2):
            axes.axhspan(row - 0.5, row + 0.5, color="#f4f5f7", linewidth=0, zorder=0)
    all_axes[0].set_yticks(range(len(names)), names)
    all_axes[0].tick_params(axis="y", length=0)
    return figure, all_axes


def boxes(axes: Axes, samples: list[np.ndarray], colours: list[str]) -> None:
    """A box plot in each row that has values."""
    for row, (values, colour) in enumerate(zip(samples, colours, strict=True)):
        if not len(values):
            continue
        (box,) = boxplot_stats(values)
        outliers = np.unique(box["fliers"].round(3))  # thousands would print as one anyway
        axes.plot([box["whislo"], box["whishi"]], [row, row], color=colour, linewidth=1.2)
        axes.plot([box["q1"], box["q3"]], [row, row], color=colour, lw=10, solid_capstyle="butt")
        axes.plot(outliers, [row] * len(outliers), "o", color=colour, ms=3, fillstyle="none")
        axes.plot(box["med"], row, "|", color=INK, markersize=14, markeredgewidth=1.3)
        axes.plot(box["mean"], row, "D", color="white", markeredgecolor=INK, markersize=3.5)
