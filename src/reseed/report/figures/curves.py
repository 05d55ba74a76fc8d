"""Scores against the number of prototypes, a curve for each series of configurations."""

from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from reseed.report.figures.canvas import line_legend, panels
from reseed.report.figures.palette import Palette
from reseed.result import Configuration

Measure = Callable[[Configuration], tuple[float, ...]]  # a value, and the ends of its interval


def mean_of(score: str) -> Measure:
    return lambda c: (c.estimates[score].value, *c.estimates[score].interval)


def against_capacity(
    configurations: list[Configuration], measures: Mapping[str, Measure], palette: Palette
) -> Figure | None:
    """A panel for each measure, under the name of its axis."""
    configurations = [c for c in configurations if c.prototypes]  # 0 has no place on a log axis
    capacities = Counter(c.prototypes for c in configurations)
    if len(capacities) < 2:
        return None
    looks = {c.series: palette.series[c.series] for c in configurations}
    figure, all_axes = panels(len(measures), 3.6 if len(measures) <= 2 else 2.9)
    for axes, (name, measure) in zip(all_axes, measures.items(), strict=True):
        for series, look in looks.items():
            own = [c for c in configurations if c.series == series]
            x, (y, low, high) = [c.prototypes for c in own], np.transpose([*map(measure, own)])
            axes.plot(x, y, linewidth=1.4, **look)
            axes.vlines(x, low, high, color=look["color"], linewidth=1)
        _capacity_axis(axes, capacities)
        axes.set_ylabel(name)
        axes.grid()
    series_legend(figure, configurations, looks)
    return figure


def series_legend(
    figure: Figure, configurations: list[Configuration], looks: Mapping[str, dict[str, Any]]
) -> None:
    entries = {}
    for series, look in looks.items():
        noise = max(c.noise_share for c in configurations if c.series == series)
        entries[f"{series} (≤ {noise:.0%} noise)" if noise else series] = look
    line_legend(figure, entries)


def _capacity_axis(axes: Axes, capacities: Counter[int]) -> None:
    """Logarithmic, with ticks at the capacities that were run most, as far as their labels fit."""
    least = (max(capacities) / min(capacities)) ** (1 / 8)
    ticks: list[int] = []
    for capacity, _ in capacities.most_common():
        if all(max(capacity / tick, tick / capacity) > least for tick in ticks):
            ticks.append(capacity)
    axes.set(xscale="log", xlabel="Prototypes")
    axes.set_xticks(ticks, [f"{tick:,}" for tick in ticks])
    axes.minorticks_off()
