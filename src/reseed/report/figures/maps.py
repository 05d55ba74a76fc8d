"""Pictures of one trained map."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Rectangle
from matplotlib.ticker import MaxNLocator
from scipy import ndimage

from reseed import metrics
from reseed.aggregation import Study
from reseed.lattice import Lattice
from reseed.report.display import shown_classes
from reseed.report.figures.canvas import WIDTH, colour_bar, legend, panels
from reseed.report.figures.palette import AMOUNT, COLOURS, INK, OTHER, Palette, ink_on
from reseed.report.figures.rows import class_name

TAG_SIZE = 7  # points


def node_values(
    values: np.ndarray, name: str, colours: str = AMOUNT, limits: tuple[float, ...] = ()
) -> Figure:
    """A (rows, columns) array, a third of the page wide. NaN is left white."""
    figure, (axes,) = panels(1, 1.2 + 2.7 * _proportion(values), WIDTH / 3)
    image = axes.imshow(values, colours, interpolation="none")
    image.set_clim(*limits)
    _lattice_axes(axes, values)
    colour_bar(figure, axes, image, name)
    return figure


def dominant_labels(study: Study, dominant: np.ndarray, palette: Palette) -> Figure:
    """`dominant` is (rows, columns): each node's class, or -1."""
    names = {index: study.data.classes[index] for index in shown_classes(study)}
    colours = [
        palette.classes[name] if i in names else OTHER for i, name in enumerate(study.data.classes)
    ]
    side = min(6.2, 0.6 * dominant.shape[1] + 1.5, 6.2 / _proportion(dominant))  # inches across
    figure, (axes,) = panels(1, 0.6 + side * _proportion(dominant), side + 3.8)
    axes.imshow(to_rgba_array([*colours, "white"])[dominant], interpolation="none")
    axes.add_collection(LineCollection(_borders(dominant), colors=INK, linewidths=0.6))
    _lattice_axes(axes, dominant)

    node_size = 72 * side * min(1 / dominant.shape[1], _proportion(dominant) / dominant.shape[0])
    size, least = np.clip(node_size / 2.2, TAG_SIZE, 11), 1.3 * TAG_SIZE
    for index, name in names.items():
        pieces, count = ndimage.label(dominant == index)
        depth, central = _depth(pieces)
        for row, column in ndimage.maximum_position(central, pieces, range(1, count + 1)):
            if (2 * depth[row, column] - 1) * node_size > least:
                axes.text(
                    column, row, palette.tags[name], size=size, color=ink_on(colours[index]),
                    ha="center", va="center_baseline", in_layout=False,
                )  # fmt: skip

    key = {
        class_name(study, i, palette) + ("" if i in dominant else " (no node)"): colours[i]
        for i in names
    }
    if not set(dominant.flat) <= {*names, -1}:
        key["Other classes"] = OTHER
    if -1 in dominant:
        key["No labelled sample"] = "white"
    legend(figure, {name: Patch(fc=colour, ec=INK, lw=0.4) for name, colour in key.items()})
    return figure


def calibrated(
    study: Study, u_matrix: np.ndarray, counts: np.ndarray, dominant: np.ndarray, palette: Palette
) -> Figure:
    """The U-matrix with the borders of the classes, and a(b/c) on the best region of each."""
    owner, best, held = metrics.regions(counts, dominant, Lattice(*u_matrix.shape))
    figure, (axes,) = panels(1, 1.2 + 6.6 * min(_proportion(u_matrix), 1), 7.2)
    image = axes.imshow(u_matrix, "Greys", interpolation="none")
    borders = _borders(owner.reshape(u_matrix.shape))
    axes.add_collection(LineCollection(borders, colors=COLOURS[1], linewidths=1))
    _lattice_axes(axes, u_matrix)
    colour_bar(figure, axes, image, "Mean distance to neighbours")
    taken = np.zeros(u_matrix.shape, bool)
    tall, wide = (int(side / parts) for side, parts in zip(u_matrix.shape, (30, 6.5), strict=True))
    for index in (index for index in shown_classes(study) if held[index]):
        room = np.where(taken, 0, _depth(region := best[index].reshape(taken.shape))[1] * region)
        if room.any():
            row, column = divmod(int(room.argmax()), room.shape[1])
            taken[
                max(row - tall, 0) : row + tall + 1, max(column - wide, 0) : column + wide + 1
            ] = 1
            tag, size = palette.tags[study.data.classes[index]], study.class_sizes[index]
            across = (column + 0.5) / u_matrix.shape[1]
            axes.text(
                column, row, f"{tag}({held[index]}/{size})", size=TAG_SIZE, va="center",
                ha="left" if across < 0.06 else "right" if across > 0.94 else "center",
                bbox={"fc": "white", "lw": 0, "pad": 1}, in_layout=False,
            )  # fmt: skip
    return figure


def mosaic(titles: list[str], tiles: np.ndarray, name: str, colours: str) -> Figure:
    """Small maps with values from 0 to 1. They share one Axes, since each Axes is slow to draw."""
    columns = min(len(tiles), 5 if len(tiles) in (9, 10) else 6)
    side, gap, title_height = 1.5, 0.16, 0.42  # inches, as are the axes' units
    tall = side * _proportion(tiles[0])
    width, height = columns * (side + gap), -(-len(tiles) // columns) * (tall + title_height)
    figure, (axes,) = panels(1, height + 0.7, max(width, 3.5))
    for index, (title, tile) in enumerate(zip(titles, tiles, strict=True)):
        row, column = divmod(index, columns)
        left, top = column * (side + gap) + gap / 2, row * (tall + title_height) + title_height
        extent = (left, left + side, top + tall, top)
        image = axes.imshow(tile, colours, vmin=0, vmax=1, extent=extent, interpolation="none")
        axes.add_artist(Rectangle((left, top), side, tall, fill=False, edgecolor=OTHER))
        axes.text(left + side / 2, top - 0.05, title, size=8, ha="center", va="bottom")
    axes.set(xlim=(0, width), ylim=(height + 0.02, 0))
    axes.set_axis_off()
    colour_bar(figure, axes, image, name)
    return figure


def _depth(inside: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """How far each node lies from the edge of its area, and the same with ties broken."""
    depth = ndimage.distance_transform_edt(np.pad(inside, 1))[1:-1, 1:-1]
    return depth, depth + ndimage.gaussian_filter(depth, 1.5, mode="constant")


def _proportion(nodes: np.ndarray) -> float:
    """Height over width. Nodes are square, unless that would make the map a thin line."""
    return min(max(nodes.shape[0] / nodes.shape[1], 0.2), 2)


def _lattice_axes(axes: Axes, nodes: np.ndarray) -> None:
    axes.set(xlabel="Column", ylabel="Row", aspect="auto", box_aspect=_proportion(nodes))
    axes.spines[:].set_visible(True)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(
            MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True, min_n_ticks=1)
        )


def _borders(owner: np.ndarray) -> list[np.ndarray]:
    """The edges between nodes of different owners, as segments in (x, y)."""
    lattice = Lattice(*owner.shape)
    links = lattice.links(corners=False)
    a, b = lattice.positions[links[owner.flat[links[:, 0]] != owner.flat[links[:, 1]]].T, ::-1]
    middle, half = (a + b) / 2, (b - a)[:, ::-1] / 2
    return list(np.stack([middle - half, middle + half], axis=1))
