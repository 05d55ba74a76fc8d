"""A lattice as pixels, so that squares and hexagons are drawn alike."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import Colormap
from matplotlib.image import AxesImage
from matplotlib.ticker import MaxNLocator
from scipy import ndimage
from scipy.spatial import KDTree

from reseed.lattice import Lattice

PIXELS = 500  # along the longer side of a hexagonal lattice
HEXAGON_SIDE = 3**-0.5


class Raster:
    """The axes count rows and columns."""

    def __init__(self, lattice: Lattice, pixels: int = PIXELS) -> None:
        self.lattice, self.per_node = lattice, 1
        self.nodes = np.arange(lattice.n_nodes).reshape(lattice.shape)  # -1 outside the map
        self.extent = (-0.5, lattice.columns - 0.5, lattice.rows - 0.5, -0.5)
        if lattice.hexagonal:
            self.per_node = max(pixels // max(lattice.shape), 4)
            self.extent = (-2 / 3, lattice.columns - 1 / 3, lattice.rows - 0.5, -1)
            self.nodes = self._hexagons()
        natural = lattice.rows / lattice.columns / lattice.pitch
        self.proportion = min(max(natural, 0.2), 2)  # so that no map is a thin line

    def image(self, values: np.ndarray, outside: Any = np.nan) -> np.ndarray:
        """From a value for each node."""
        return np.append(values, outside)[self.nodes]

    def show(
        self, axes: Axes, image: np.ndarray, colours: Colormap | str | None = None
    ) -> AxesImage:
        shown = axes.imshow(image, colours, extent=self.extent, interpolation="none")
        axes.set(xlabel="Column", ylabel="Row", aspect="auto", box_aspect=self.proportion)
        axes.spines[:].set_visible(not self.lattice.hexagonal)
        for axis in (axes.xaxis, axes.yaxis):
            ticks = MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True, min_n_ticks=1)
            axis.set_major_locator(ticks)
        axes.set_yticks([row for row in axes.get_yticks() if 0 <= row < self.lattice.rows])
        return shown

    def draw_borders(self, axes: Axes, owner: np.ndarray, **style: Any) -> None:
        """The edges between nodes of different owners."""
        lattice = self.lattice
        links = lattice.links(corners=False)
        a, b = lattice.centres[links[owner[links[:, 0]] != owner[links[:, 1]]].T]
        a, b = np.array([a, b])[:, np.hypot(*(a - b).T) < 1.1]  # not the way round a torus
        side = HEXAGON_SIDE if lattice.hexagonal else 1
        middle, half = (a + b) / 2, (b - a)[:, ::-1] * [1, -1] * side / 2
        segments = np.stack([middle - half, middle + half], axis=1)[:, :, ::-1] / [lattice.pitch, 1]
        axes.add_collection(LineCollection(list(segments), **style), autolim=False)

    def depth(self, inside: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each pixel's distance from the edge of its area, in nodes; and with ties broken."""
        pixels = ndimage.distance_transform_edt(np.pad(inside, 1))[1:-1, 1:-1]
        depth = (pixels - 0.5) / self.per_node
        smooth = ndimage.uniform_filter(depth, 3 * self.per_node, mode="constant")
        return depth, depth + smooth / 2

    def point(self, row: float | np.ndarray, column: float | np.ndarray) -> tuple[Any, Any]:
        """Where a pixel lies on the axes."""
        (left, right, bottom, top), (height, width) = self.extent, self.nodes.shape
        across, down = (column + 0.5) / width, (row + 0.5) / height
        return left + across * (right - left), top + down * (bottom - top)

    def _hexagons(self) -> np.ndarray:
        """Each pixel's nearest node, in a lattice with a rim that stands for the outside."""
        lattice = self.lattice
        self.nodes = np.empty([side * self.per_node for side in lattice.shape], int)
        x, y = self.point(*np.indices(self.nodes.shape))
        rimmed = Lattice(lattice.rows + 4, lattice.columns + 4, hexagonal=True)
        numbers = np.pad(np.arange(lattice.n_nodes).reshape(lattice.shape), 2, constant_values=-1)
        places = np.stack([y + 2, (x + 2) * lattice.pitch], axis=-1)
        return numbers.ravel()[KDTree(rimmed.centres).query(places)[1]]
