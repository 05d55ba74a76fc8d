"""Consensus matrices side by side, and the curves that choose between them."""

from collections.abc import Sequence

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from reseed import metrics
from reseed.report.display import shown_classes
from reseed.report.figures.canvas import WIDTH, legend, panels
from reseed.report.figures.palette import INK, MUTED, OTHER, Palette
from reseed.result import StudyResult
from reseed.result.subtypes import CDF_POINTS, ConsensusAtK

MOST_COLUMNS = 6
TRACK = 0.07  # its height, where the matrix has 1
CLUSTER_SHADES = (INK, "#a9b1bb")  # in turn, so that no cluster seems to be the class of its colour
BAND = (0.025, 0.975)


def matrices(levels: Sequence[ConsensusAtK], study: StudyResult, palette: Palette) -> Figure:
    rows = len(levels) // MOST_COLUMNS + 1  # with a place for the colour bar
    columns = len(levels) // rows + 1
    figure = Figure((WIDTH, rows * (1.05 * WIDTH / columns + 0.15)), layout="constrained")
    grid = figure.add_gridspec(rows, columns)
    names = {study.data.classes[index] for index in shown_classes(study)}
    colours = {name: palette.classes[name] for name in study.data.classes if name in names}
    by_class = to_rgba_array([*(colours.get(name, OTHER) for name in study.data.classes), "white"])
    for index, level in enumerate(levels):
        axes, clusters = figure.add_subplot(grid[index]), level.configuration.partition
        image = axes.imshow(
            metrics.co_association(level.votes), colormaps["Blues"].with_extremes(bad=OTHER),
            vmin=0, vmax=1, extent=(0, 1, 1, 0), interpolation="none",
        )  # fmt: skip
        turns = np.unique(clusters[level.samples], return_inverse=True)[1] % 2
        tracks = {"Cluster": to_rgba_array(list(CLUSTER_SHADES))[turns]}
        if study.data.labels is not None:
            tracks["Class"] = by_class[study.data.labels[level.samples]]
        _tracks(axes, tracks, named=index % columns == 0)
        title = f"k = {level.k}{'*' * level.beats_null}, PAC {level.observed.pac:.2f}"
        axes.set_title(title, weight="bold" if level.beats_null else "normal")
    spare = figure.add_subplot(grid[len(levels)], frame_on=False, xticks=[], yticks=[])
    bar = spare.inset_axes((0.1, 0.5, 0.8, 0.06))
    figure.colorbar(image, bar, orientation="horizontal", ticks=[0, 0.5, 1], label="Consensus")
    if colours:
        legend(figure, {name: Patch(color=colour) for name, colour in colours.items()})
    return figure


def _tracks(axes: Axes, tracks: dict[str, np.ndarray], *, named: bool) -> None:
    """Strips above the matrix, with a colour for each sample."""
    bottoms = -0.02 - 1.25 * TRACK * np.arange(len(tracks))
    for bottom, colours in zip(bottoms, tracks.values(), strict=True):
        axes.imshow(colours[None], extent=(0, 1, bottom, bottom - TRACK), interpolation="none")
    axes.set_yticks(bottoms - TRACK / 2, [name * named for name in tracks], size=7)
    axes.set(xlim=(0, 1), ylim=(1, bottoms[-1] - TRACK), xticks=[])
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


def curves(levels: Sequence[ConsensusAtK]) -> Figure:
    figure, (cdf, gain, pac) = panels(3, 2.9)
    colours = colormaps["viridis"](np.linspace(0, 0.9, len(levels)))
    entries = {}
    for level, colour in zip(levels, colours, strict=True):
        (entries[f"k = {level.k}"],) = cdf.plot(CDF_POINTS, level.observed.cdf, color=colour)
        if level.null:
            null = np.median(level.null.cdf, axis=0)
            cdf.plot(CDF_POINTS, null, ":", color=colour, linewidth=1)
    cdf.set(title="CDF", xlabel="Consensus", ylabel="Share of the pairs", xlim=(0, 1), ylim=(0, 1))
    _against_k(gain, levels, "delta_area")
    gain.set(title="Delta area", ylabel="Relative gain in the CDF's area")
    _against_k(pac, levels, "pac")
    pac.set(title="PAC", ylabel="Share of ambiguous pairs", ylim=(-0.03, None))
    if levels[0].null:
        entries["Null"] = Line2D([], [], color=MUTED, linestyle=":")
    if winners := [level for level in levels if level.beats_null]:
        points = np.transpose([(level.k, level.observed.pac) for level in winners])
        (entries["Beats it"],) = pac.plot(*points, "o", color=INK)
    legend(figure, entries)
    return figure


def _against_k(axes: Axes, levels: Sequence[ConsensusAtK], name: str) -> None:
    ks = [level.k for level in levels]
    if null := [getattr(level.null, name) for level in levels if level.null]:
        low, high = np.quantile(null, BAND, axis=1)
        axes.fill_between(ks, low, high, color=OTHER, linewidth=0)
        axes.plot(ks, np.median(null, axis=1), ":", color=MUTED)
    values = [getattr(level.observed, name) for level in levels]
    axes.plot(ks, values, "o-", color=INK, markerfacecolor="white", linewidth=1.2)
    axes.set(xlabel="k", xticks=ks[:: len(ks) // 12 + 1])
