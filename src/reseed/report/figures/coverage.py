"""Which configurations recover which classes."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from reseed.aggregation import Configuration, Study
from reseed.aggregation.findings import RECOVERED
from reseed.aggregation.resampling import mean_coverage
from reseed.report.display import shown_classes
from reseed.report.figures import curves, rows
from reseed.report.figures.canvas import LETTER, colour_bar, panels
from reseed.report.figures.palette import INK, MUTED, SHARE, Palette, ink_on

MOST_PANELS = 3  # of single classes; the heat map has every rare one
CHANCE = "#c9ced6"
UNIT = (-0.05, 1.05)


def rare_classes(study: Study, palette: Palette) -> Figure:
    groups = _groups(study, palette)
    names = [rows.configuration_name(c) for c in study.drawn]
    figure, all_axes = rows.row_panels(names, len(groups))
    for axes, (name, classes) in zip(all_axes, groups.items(), strict=True):
        for row, c in enumerate(study.drawn):
            estimate, look = mean_coverage(c, classes), palette.methods[c.method]
            axes.plot(estimate.interval, [row, row], color=look["color"])
            axes.plot(estimate.value, row, **look)
        held_out, chance = _baselines(study.drawn, classes)
        axes.plot(held_out, range(len(names)), "|", color=INK, markersize=11, markeredgewidth=1.4)
        ends = np.arange(len(names) + 1) - 0.5
        axes.stairs(chance, ends, orientation="horizontal", fill=True, color=CHANCE, zorder=0.5)
        axes.axvline(RECOVERED, color=MUTED, linestyle=":", linewidth=1)
        axes.set(title=name, xlabel="Coverage", xlim=UNIT, xticks=[0, 0.5, 1])
    return figure


def against_capacity(study: Study, palette: Palette) -> Figure | None:
    groups = _groups(study, palette)
    measures = {name: partial(mean_coverage, classes=classes) for name, classes in groups.items()}
    shown = [c for c in study.drawn if c.prototypes and c.sound.any() and not c.resamples]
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


def heat_map(study: Study, palette: Palette) -> Figure:
    classes = shown_classes(study)
    values = np.array([c.coverage[classes] for c in study.drawn])
    names = [rows.configuration_name(c) for c in study.drawn]
    headings = [
        f"{rows.class_name(study, i, palette)} (n={study.class_sizes[i]:,})" for i in classes
    ]
    cell = min(max(7 / len(classes), 0.38), 0.6)
    width = max(5, 0.4 + LETTER * max(map(len, names)) + cell * len(classes))
    height = 1.2 + LETTER * max(map(len, headings)) + 0.3 * len(names)
    figure, (axes,) = panels(1, height, width)
    image = axes.imshow(100 * values, SHARE, vmin=0, vmax=100, aspect="auto", interpolation="none")
    for (row, column), value in np.ndenumerate(100 * values):
        ink = ink_on(image.cmap(value / 100))
        c, index = study.drawn[row], classes[column]
        baselines = f"{100 * c.held_out_coverage[index]:.0f} | {100 * c.chance[index]:.0f}"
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


def capture_against_purity(study: Study, palette: Palette) -> Figure | None:
    shown = [c for c in study.drawn if c.sound.any() and not c.resamples]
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
            size = (2 + 0.7 * np.log2(max(c.prototypes, 1))) * (1 if len(classes) == 1 else 0.6)
            purity = pd.DataFrame(c.purity[:, classes]).mean()  # skips NaN without a warning
            axes.plot(
                pd.DataFrame(c.capture[:, classes]).mean(), purity, ms=size, **looks[c.series]
            )
        axes.set(title=name, xlabel="Capture", ylabel="Purity", xlim=UNIT, ylim=UNIT)
    curves.series_legend(figure, shown, looks)
    return figure


def _baselines(configurations: list[Configuration], classes: list[int]) -> np.ndarray:
    """(2, n_configurations): the held-out coverage of these classes, and that by chance."""
    return np.array([(c.held_out_coverage, c.chance) for c in configurations]).T[classes].mean(0)


def _groups(study: Study, palette: Palette) -> dict[str, list[int]]:
    """The classes of each panel, by its title."""
    mean = {f"Mean of the\n{len(study.rare)} rare classes": study.rare}
    return (mean if len(study.rare) > 1 else {}) | _single_classes(study, palette)


def _single_classes(study: Study, palette: Palette) -> dict[str, list[int]]:
    return {
        f"{rows.class_name(study, i, palette, 16)}\n(n={study.class_sizes[i]:,})": [i]
        for i in study.rare[:MOST_PANELS]
    }
