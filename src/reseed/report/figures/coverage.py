"""Which configurations recover which classes."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from reseed.aggregation import Study
from reseed.aggregation.findings import RECOVERED
from reseed.aggregation.resampling import mean_coverage
from reseed.report.display import shown_classes
from reseed.report.figures import curves, rows
from reseed.report.figures.canvas import LETTER, colour_bar, panels
from reseed.report.figures.palette import MUTED, SHARE, Palette, ink_on

MOST_PANELS = 3  # of single classes; the heat map has every rare one
UNIT = (-0.05, 1.05)


def rare_classes(study: Study, palette: Palette) -> Figure:
    groups = _groups(study, palette)
    names = [rows.configuration_name(c) for c in study.configurations]
    figure, all_axes = rows.row_panels(names, len(groups))
    for axes, (name, classes) in zip(all_axes, groups.items(), strict=True):
        for row, c in enumerate(study.configurations):
            estimate, look = mean_coverage(c, classes), palette.methods[c.method]
            axes.plot(estimate.interval, [row, row], color=look["color"])
            axes.plot(estimate.value, row, **look)
        axes.axvline(RECOVERED, color=MUTED, linestyle=":", linewidth=1)
        axes.set(title=name, xlabel="Coverage", xlim=UNIT, xticks=[0, 0.5, 1])
    return figure


def against_capacity(study: Study, palette: Palette) -> Figure | None:
    groups = _groups(study, palette)
    measures = {name: partial(mean_coverage, classes=classes) for name, classes in groups.items()}
    figure = curves.against_capacity(
        [c for c in study.configurations if c.sound.any()], measures, palette
    )
    for axes in figure.axes if figure else []:
        axes.set(title=axes.get_ylabel(), ylabel="Effective coverage", ylim=UNIT)
    return figure


def heat_map(study: Study, palette: Palette) -> Figure:
    classes = shown_classes(study)
    values = np.array([c.coverage[classes] for c in study.configurations])
    names = [rows.configuration_name(c) for c in study.configurations]
    headings = [
        f"{rows.class_name(study, i, palette)} (n={study.class_sizes[i]:,})" for i in classes
    ]
    cell = min(max(7 / len(classes), 0.24), 0.6)
    width = max(5, 0.4 + LETTER * max(map(len, names)) + cell * len(classes))
    height = 1.2 + LETTER * max(map(len, headings)) + rows.ROW_HEIGHT * len(names)
    figure, (axes,) = panels(1, height, width)
    image = axes.imshow(100 * values, SHARE, vmin=0, vmax=100, aspect="auto", interpolation="none")
    for (row, column), value in np.ndenumerate(100 * values):
        ink = ink_on(image.cmap(value / 100))
        axes.text(
            column,
            row,
            f"{value:.0f}",
            color=ink,
            size=7,
            ha="center",
            va="center",
            in_layout=False,
        )
    axes.set_yticks(range(len(names)), names)
    axes.set_xticks(range(len(classes)), headings)
    axes.tick_params(length=0, labeltop=True, labelbottom=False)
    for index, heading in zip(classes, axes.get_xticklabels(), strict=True):
        heading.set(ha="left", va="center", rotation=90, rotation_mode="anchor")
        heading.set_fontweight("bold" if index in study.rare else "normal")
    axes.spines[:].set_visible(False)
    colour_bar(figure, axes, image, "Effective coverage (%)")
    return figure


def capture_against_purity(study: Study, palette: Palette) -> Figure | None:
    shown = [c for c in study.configurations if c.sound.any()]
    groups = {"Large and rare classes": shown_classes(study)} | _single_classes(study, palette)
    points: dict[str, Any] = {"linestyle": "none", "alpha": 0.8}
    looks = {c.series: palette.series[c.series] | points for c in shown}
    groups = {n: own for n, own in groups.items() if any(c.coverage[own].any() for c in shown)}
    if not groups:
        return None
    figure, all_axes = panels(len(groups), 3.2)
    for axes, (name, classes) in zip(all_axes, groups.items(), strict=True):
        for level in (0.25, RECOVERED, 0.75):
            capture = np.linspace(level, 1)
            axes.plot(capture, level / capture, color=MUTED, linestyle=":", linewidth=0.8)
        for c in shown:
            size = (2 + 0.7 * np.log2(c.prototypes)) * (1 if len(classes) == 1 else 0.6)
            purity = pd.DataFrame(c.purity[:, classes]).mean()  # skips NaN without a warning
            axes.plot(c.capture[:, classes].mean(axis=0), purity, ms=size, **looks[c.series])
        axes.set(title=name, xlabel="Capture", ylabel="Purity", xlim=UNIT, ylim=UNIT)
    curves.series_legend(figure, shown, looks)
    return figure


def _groups(study: Study, palette: Palette) -> dict[str, list[int]]:
    """The classes of each panel, by its title."""
    mean = {f"Mean of the\n{len(study.rare)} rare classes": study.rare}
    return (mean if len(study.rare) > 1 else {}) | _single_classes(study, palette)


def _single_classes(study: Study, palette: Palette) -> dict[str, list[int]]:
    return {
        f"{rows.class_name(study, i, palette, 16)}\n(n={study.class_sizes[i]:,})": [i]
        for i in study.rare[:MOST_PANELS]
    }
