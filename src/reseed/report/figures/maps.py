"""Pictures of one trained map. Values come as flat arrays, one for each node."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, to_rgba_array
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Rectangle
from scipy import ndimage

from reseed import metrics
from reseed.report.display import shown_classes
from reseed.report.figures.canvas import WIDTH, colour_bar, legend, panels
from reseed.report.figures.palette import AMOUNT, COLOURS, INK, OTHER, Palette, ink_on
from reseed.report.figures.raster import Raster
from reseed.report.figures.rows import class_name
from reseed.result import StudyResult

TAG_SIZE = 7  # points
TILE_PIXELS = 200
GREYS = LinearSegmentedColormap.from_list("greys", ["#ececec", "#222222"])  # white is no node


def node_values(
    raster: Raster,
    values: np.ndarray,
    name: str,
    colours: str = AMOUNT,
    limits: tuple[float, ...] = (),
) -> Figure:
    """A third of the page wide. NaN is left white."""
    figure, (axes,) = panels(1, 1.2 + 2.7 * raster.proportion, WIDTH / 3)
    image = raster.show(axes, raster.image(values), colours)
    image.set_clim(*limits)
    colour_bar(figure, axes, image, name)
    return figure


def dominant_labels(
    study: StudyResult, raster: Raster, dominant: np.ndarray, palette: Palette
) -> Figure:
    """`dominant` is each node's class, or -1."""
    names = {index: study.data.classes[index] for index in shown_classes(study)}
    colours = [
        palette.classes[name] if i in names else OTHER for i, name in enumerate(study.data.classes)
    ]
    rows, columns = raster.lattice.shape
    side = min(6.2, 0.6 * columns + 1.5, 6.2 / raster.proportion)  # inches across
    figure, (axes,) = panels(1, 0.6 + side * raster.proportion, side + 3.8)
    owners = raster.image(dominant, -1)
    raster.show(axes, to_rgba_array([*colours, "white"])[owners])
    raster.draw_borders(axes, dominant, colors=INK, linewidths=0.6)

    node_size = 72 * side * min(1 / columns, raster.proportion / rows)
    size, least = np.clip(node_size / 2.2, TAG_SIZE, 11), 1.3 * TAG_SIZE
    for index, name in names.items():
        pieces, count = ndimage.label(owners == index)
        depth, central = raster.depth(pieces)
        for pixel in ndimage.maximum_position(central, pieces, range(1, count + 1)):
            if 2 * depth[pixel] * node_size > least:
                axes.text(
                    *raster.point(*pixel), palette.tags[name], size=size, ha="center",
                    color=ink_on(colours[index]), va="center_baseline", in_layout=False,
                )  # fmt: skip

    key = {
        class_name(study, i, palette) + ("" if i in dominant else " (no node)"): colours[i]
        for i in names
    }
    if not set(dominant) <= {*names, -1}:
        key["Other classes"] = OTHER
    if -1 in dominant:
        key["No labelled sample"] = "white"
    legend(figure, {name: Patch(fc=colour, ec=INK, lw=0.4) for name, colour in key.items()})
    return figure


def calibrated(
    study: StudyResult,
    raster: Raster,
    u_matrix: np.ndarray,
    counts: np.ndarray,
    dominant: np.ndarray,
    palette: Palette,
) -> Figure:
    """The U-matrix with the borders of the classes, and a(b/c) on the best region of each."""
    owner, best, held = metrics.regions(counts, dominant, raster.lattice)
    marks = [
        (f"{palette.tags[study.data.classes[i]]}({held[i]}/{study.data.class_sizes[i]})", best[i])
        for i in shown_classes(study)
        if held[i]
    ]
    return _divided(raster, u_matrix, owner, marks, across=6.5)


def basins(raster: Raster, u_matrix: np.ndarray, owner: np.ndarray) -> Figure:
    largest = np.argsort(-np.bincount(owner), kind="stable")[:100]
    return _divided(raster, u_matrix, owner, [(str(b), owner == b) for b in largest], across=25)


def mosaic(raster: Raster, titles: list[str], tiles: np.ndarray, name: str, colours: str) -> Figure:
    """Small maps with values from 0 to 1. They share one Axes, since each Axes is slow to draw."""
    raster = Raster(raster.lattice, TILE_PIXELS)
    columns = min(len(tiles), 5 if len(tiles) in (9, 10) else 6)
    side, gap, title_height = 1.5, 0.16, 0.42  # inches, as are the axes' units
    tall = side * raster.proportion
    width, height = columns * (side + gap), -(-len(tiles) // columns) * (tall + title_height)
    figure, (axes,) = panels(1, height + 0.7, max(width, 3.5))
    for index, (title, tile) in enumerate(zip(titles, map(raster.image, tiles), strict=True)):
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


def _divided(
    raster: Raster,
    u_matrix: np.ndarray,
    owner: np.ndarray,
    marks: list[tuple[str, np.ndarray]],
    across: float,
) -> Figure:
    """The U-matrix with borders, and each mark on its nodes. `across` of them fit side by side."""
    figure, (axes,) = panels(1, 1.2 + 6.6 * min(raster.proportion, 1), 7.2)
    image = raster.show(axes, raster.image(u_matrix), GREYS)
    raster.draw_borders(axes, owner, colors=COLOURS[1], linewidths=1)
    colour_bar(figure, axes, image, "Mean distance to neighbours")
    taken = np.zeros(raster.nodes.shape, bool)
    tall, wide = (int(side / parts) for side, parts in zip(taken.shape, (30, across), strict=True))
    for text, nodes in marks:
        region = raster.image(nodes, False)
        if (room := np.where(taken, 0, raster.depth(region)[1].clip(1e-9) * region)).any():
            row, column = divmod(int(room.argmax()), room.shape[1])
            rows = slice(max(row - tall, 0), row + tall + 1)
            taken[rows, max(column - wide, 0) : column + wide + 1] = True
            size = TAG_SIZE if max(raster.lattice.shape) > 12 else 1.5 * TAG_SIZE
            _mark(axes, text, size, raster.point(row, column), (column + 0.5) / room.shape[1])
    return figure


def _mark(axes: Axes, text: str, size: float, point: tuple[float, float], across: float) -> None:
    axes.text(
        *point, text, size=size, va="center", in_layout=False,
        ha="left" if across < 0.06 else "right" if across > 0.94 else "center",
        bbox={"fc": "white", "lw": 0, "pad": 1},
    )  # fmt: skip
