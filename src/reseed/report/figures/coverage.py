"""Which configurations recover which classes."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from reseed.report.display import plotted, shown_classes
from reseed.report.figures import curves, rows
from reseed.report.figures.canvas import LETTER, colour_bar, panels
from reseed.report.figures.palette import INK, MUTED, SHARE, Palette, ink_on
from reseed.result import Configuration, StudyResult
from reseed.result.study import RECOVERED

MOST_PANELS = 3  # of single classes; the heat map has every rare one
CHANCE = "#c9ced6"
UNIT = (-0.05, 1.05)


def rare_classes(study: StudyResult, palette: Palette) -> Figure:
    groups = _groups(study, palette)
    names = [rows.configuration_name(c) for c in plotted(study)]
    figure, all_axes = rows.row_panels(names, len(groups))
    for axes, (name, classes) in zip(all_axes, groups.items(), strict=True):
        for row, c in enumerate(plotted(study)):
            (value, *interval), look = _coverage(c, classes), palette.methods[c.method]
            axes.plot(interval, [row, row], color=look["color"])
            axes.plot(value, row, **look)
        held_out, chance = _baselines(plotted(study), classes)
        axes.plot(held_out, range(len(names)), "|", color=INK, markersize=11, markeredgewidth=1.4)
        ends = np.arange(len(names) + 1) - 0.5
        axes.stairs(chance, ends, orientation="horizontal", fill=True, color=CHANCE, zorder=0.5)
        axes.axvline(RECOVERED, color=MUTED, linestyle=":", linewidth=1)
        axes.set(title=name, xlabel="Coverage", xlim=UNIT, xticks=[0, 0.5, 1])
    return figure


def against_capacity(study: StudyResult, palette: Palette) -> Figure | None:
    groups = _groups(study, palette)
    measures = {name: partial(_coverage, classes=classes) for name, classes in groups.items()}
    shown = [
        c for c in plotted(study) if c.prototypes and not c.degenerate.all() and not c.subsamples
    ]
    figure = curves.against_capacity(shown, measures, palette)
    for axes, classes in zip(figure.axes if figure else [], groups.values(), strict=False):
        held_out, chance = _baselines(shown, classes)
        sizes = np.array([c.prototypes for c in shown])
        for series in dict.fromkeys(c.series for c in shown):
            own, look = [c.series == series for c in shown], palette.series[series]
            axes.plot(sizes[own], held_out[own], linewidth=1, markersize=3, alpha=0.3, **look)
        highest = pd.Series(chance).groupby(sizes).max()
        axes.fill_between(highest.index, highest, color=CHANCE, linewidth=0, zorder=0.5)
        axes.set(title=axes.get_ylabel(), ylabel="Effective coverage", ylim=UNIT)
    return figure


def heat_map(study: StudyResult, palette: Palette) -> Figure:
    classes = shown_classes(study)
    values = np.array([c.recovery.coverage[classes] for c in plotted(study)])
    names = [rows.configuration_name(c) for c in plotted(study)]
    headings = [
        f"{rows.class_name(study, i, palette)} (n={study.data.class_sizes[i]:,})" for i in classes
    ]
    cell = min(max(7 / len(classes), 0.38), 0.6)
    width = max(5, 0.4 + LETTER * max(map(len, names)) + cell * len(classes))
    height = 1.2 + LETTER * max(map(len, headings)) + 0.3 * len(names)
    figure, (axes,) = panels(1, height, width)
    image = axes.imshow(100 * values, SHARE, vmin=0, vmax=100, aspect="auto", interpolation="none")
    for (row, column), value in np.ndenumerate(100 * values):
        ink = ink_on(image.cmap(value / 100))
        c, index = plotted(study)[row], classes[column]
        baselines = f"{100 * c.recovery.held_out[index]:.0f} | {100 * c.recovery.chance[index]:.0f}"
        write = partial(axes.text, color=ink, ha="center", va="center", in_layout=False)
        write(column, row - 0.17, f"{value:.0f}", size=7.5)
        write(column, row + 0.27, baselines, size=5.5)
    axes.set_yticks(range(len(names)), names)
    axes.set_xticks(range(len(classes)), headings)
    axes.tick_params(length=0, labeltop=True, labelbottom=False)
    for index, heading in zip(classes, axes.get_xticklabels(), strict=True):
        heading.set(ha="left", va="center", rotation=90, rotation_mode="anchor")
        heading.set_fontweight("bold" if index in study.rare else "normal")
    axes.spines[:].set_visible(False)
    colour_bar(figure, axes, image, "Effective coverage (%). Below it: held out | by chance")
    return figure


def capture_against_purity(study: StudyResult, palette: Palette) -> Figure | None:
    shown = [c for c in plotted(study) if not c.degenerate.all() and not c.subsamples]
    groups = {"Large and rare classes": shown_classes(study)} | _single_classes(study, palette)
    points: dict[str, Any] = {"linestyle": "none", "alpha": 0.8}
    looks = {c.series: palette.series[c.series] | points for c in shown}
    groups = {
        n: own for n, own in groups.items() if any(c.recovery.coverage[own].any() for c in shown)
    }
    if not groups:
        return None
    figure, all_axes = panels(len(groups), 3.2)
    for axes, (name, classes) in zip(all_axes, groups.items(), strict=True):
        for level in (0.25, RECOVERED, 0.75):
            capture = np.linspace(level, 1)
            axes.plot(capture, level / capture, color=MUTED, linestyle=":", linewidth=0.8)
        for c in shown:
            size = (2 + 0.7 * np.log2(max(c.prototypes, 1))) * (1 if len(classes) == 1 else 0.6)
            purity = pd.DataFrame(
                c.recovery.purity[:, classes]
            ).mean()  # skips NaN without a warning
            axes.plot(
                pd.DataFrame(c.recovery.capture[:, classes]).mean(),
                purity,
                ms=size,
                **looks[c.series],
            )
        axes.set(title=name, xlabel="Capture", ylabel="Purity", xlim=UNIT, ylim=UNIT)
    curves.series_legend(figure, shown, looks)
    return figure


def _coverage(c: Configuration, classes: list[int]) -> tuple[float, ...]:
    """Of one class, or of all the rare ones."""
    if len(classes) > 1:
        return curves.mean_of("rare_coverage")(c)
    return c.recovery.coverage[classes[0]], *c.recovery.intervals[classes[0]]


def _baselines(configurations: list[Configuration], classes: list[int]) -> np.ndarray:
    """(2, n_configurations): the held-out coverage of these classes, and that by chance."""
    return (
        np.array([(c.recovery.held_out, c.recovery.chance) for c in configurations])
        .T[classes]
        .mean(0)
    )


def _groups(study: StudyResult, palette: Palette) -> dict[str, list[int]]:
    """The classes of each panel, by its title."""
    mean = {f"Mean of the\n{len(study.rare)} rare classes": study.rare.tolist()}
    return (mean if len(study.rare) > 1 else {}) | _single_classes(study, palette)


def _single_classes(study: StudyResult, palette: Palette) -> dict[str, list[int]]:
    return {
        f"{rows.class_name(study, i, palette, 16)}\n(n={study.data.class_sizes[i]:,})": [i]
        for i in study.rare[:MOST_PANELS]
    }
