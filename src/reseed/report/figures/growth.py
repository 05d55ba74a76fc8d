"""A growing network over its data, epoch by epoch."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from reseed.outputs import Chain, Growth
from reseed.report.figures.canvas import WIDTH, label, panels
from reseed.report.figures.palette import COLOURS, INK, Palette
from reseed.report.figures.rows import configuration_name, row_panels
from reseed.result import Configuration

SNAPSHOTS = 8


class Frame(NamedTuple):
    epoch: int
    neurons: np.ndarray
    parts: np.ndarray
    edges: np.ndarray


def frames(history: Growth) -> list[Frame]:
    neuron_ends, edge_ends = history.sizes.cumsum(axis=1)[:, :-1]
    neurons, parts = np.split(history.neurons, neuron_ends), np.split(history.parts, neuron_ends)
    edges = np.split(history.edges, edge_ends)
    return list(map(Frame, history.epochs, neurons, parts, edges))


def snapshots(history: Growth, axis_names: list[str]) -> Figure:
    every = frames(history)
    early_first = np.linspace(0, 1, SNAPSHOTS) ** 1.5  # most of the change comes early
    chosen = np.unique(np.ceil(early_first * (len(every) - 1)).astype(int))
    figure = Figure((WIDTH, 5.3), layout="constrained")
    grid = figure.add_gridspec(2, SNAPSHOTS // 2)
    for place, index in enumerate(chosen):
        axes = figure.add_subplot(grid[place])
        _draw(axes, history.samples, every[index])
        axes.set(xticks=[], yticks=[])
    figure.supxlabel(label(axis_names[0]), fontsize=9)
    figure.supylabel(label(axis_names[1]), fontsize=9)
    return figure


def film(history: Growth, axis_names: list[str]) -> Iterator[Figure]:
    """One figure, redrawn for each frame."""
    figure = Figure((4.6, 4.2), dpi=100)
    axes = figure.add_axes((0.08, 0.08, 0.9, 0.84))
    axes.set(xticks=[], yticks=[], xlabel=label(axis_names[0]), ylabel=label(axis_names[1]))
    for frame in frames(history):
        for drawn in [*axes.collections, *axes.lines]:
            drawn.remove()
        _draw(axes, history.samples, frame)
        yield figure


def _draw(axes: Axes, samples: np.ndarray, frame: Frame) -> None:
    axes.plot(*samples.T, ".", color="#c5cad1", markersize=2, rasterized=True, zorder=0)
    limits = {"xlim": axes.get_xlim(), "ylim": axes.get_ylim()}
    # From left to right, so that a sub-network keeps its colour from frame to frame.
    middles = np.bincount(frame.parts, frame.neurons[:, 0]) / np.bincount(frame.parts)
    colours = np.take(COLOURS[:8], middles.argsort().argsort()[frame.parts], mode="wrap")
    lines = list(frame.neurons[frame.edges])
    axes.add_collection(
        LineCollection(lines, colors=colours[frame.edges[:, 0]], lw=0.8, rasterized=True)
    )
    x, y = frame.neurons.T
    axes.scatter(x, y, 4, list(colours), linewidths=0, rasterized=True)
    axes.set(title=f"Epoch {frame.epoch}", aspect="equal", **limits)
    axes.spines[:].set_visible(True)


def counts(history: Growth) -> Figure:
    figure, all_axes = panels(2, 2.3)
    names = ("Neurons", "Sub-networks")
    for axes, name, values in zip(all_axes, names, history.counts.T, strict=True):
        axes.plot(values, color=INK, linewidth=1.2, drawstyle="steps-post")
        axes.set(xlabel="Epoch", ylabel=name, ylim=(0, 1.08 * values.max() + 0.5))
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_locator(MaxNLocator(5, integer=True))
        axes.grid()
    return figure


def distance_histogram(chain: Chain) -> Figure:
    distances, borders = chain.distances, chain.borders
    figure, (axes,) = panels(1, 2.4)
    axes.stairs(distances, np.arange(len(distances) + 1) + 0.5, fill=True, color=COLOURS[0])
    axes.plot(np.flatnonzero(borders) + 1, distances[borders], "v", color=INK)
    axes.set(xlabel="Neuron along the chain", ylabel="Distance to the next")
    return figure


def clusters_found(configurations: list[Configuration], palette: Palette) -> Figure | None:
    """For each configuration, a disc at each number of clusters, with the runs that found it."""
    if not configurations:
        return None
    figure, (axes,) = row_panels([configuration_name(c) for c in configurations], 1)
    for row, c in enumerate(configurations):
        found, runs = np.unique(c.metric("clusters"), return_counts=True)
        colour = palette.methods[c.method]["color"]
        axes.scatter(found, np.full(len(found), row), 8 + 170 * runs / runs.sum(), colour)
    axes.set_xlabel("Clusters found")
    axes.xaxis.set_major_locator(MaxNLocator(12, integer=True, min_n_ticks=1))
    return figure
