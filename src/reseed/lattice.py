"""The grid of a map: where its nodes lie and which of them touch."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reseed.errors import ReseedError

MAX_NODES = 10_000
KINDS = ("rectangular", "hexagonal")
READABLE_ERROR = 0.1  # the most topographic error of a map that is in good order

Grid = int | str | tuple[int, int]


@dataclass(frozen=True)
class Lattice:
    """The node in row i and column j is number `i * columns + j`. Neighbours lie 1 apart.

    In a hexagonal lattice every other column, counting from the last, is raised by half a row.
    In a toroidal one, opposite borders touch.
    """

    rows: int
    columns: int
    hexagonal: bool = False
    toroidal: bool = False

    @classmethod
    def parse(cls, grid: Grid, kind: str = KINDS[0], toroidal: bool = False) -> "Lattice":
        """From `20` (20 x 20), `"12x8"` or `(12, 8)`."""
        text = "x".join(map(str, grid)) if isinstance(grid, tuple | list) else str(grid)
        sides = re.fullmatch(r"([1-9]\d*)(?:\s*[xX×]\s*([1-9]\d*))?", text)
        if not sides:
            raise ReseedError(f"grid={grid} is not a grid. Write grid=20 or grid=12x8.")
        if kind not in KINDS:
            raise ReseedError(f"lattice={kind} is not a lattice. Use {' or '.join(KINDS)}.")
        if not isinstance(toroidal, bool | np.bool_):
            raise ReseedError(f"toroidal={toroidal} must be true or false.")
        lattice = cls(int(sides[1]), int(sides[2] or sides[1]), kind == KINDS[1], bool(toroidal))
        if lattice.n_nodes > MAX_NODES:
            raise ReseedError(
                f"grid={grid} has {lattice.n_nodes:,} nodes, and the limit is {MAX_NODES:,}. "
                "The grid is the length of a side: grid=20 has 400 nodes."
            )
        if lattice.hexagonal and toroidal and lattice.columns % 2:
            raise ReseedError(
                f"Hexagons close into a torus only with an even number of columns, and grid={grid} "
                f"has {lattice.columns}. Use grid={lattice.rows}x{lattice.columns + 1} (in a "
                "study, a capacity such as 16, 36 or 100)."
            )
        return lattice

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows, self.columns

    @property
    def n_nodes(self) -> int:
        return self.rows * self.columns

    @property
    def pitch(self) -> float:
        """The distance between columns."""
        return 3**0.5 / 2 if self.hexagonal else 1.0

    @property
    def reach(self) -> float:
        """How far the longer side lets two nodes lie apart, in nodes."""
        return max(self.shape) / (2 if self.toroidal else 1)

    @cached_property
    def raised(self) -> np.ndarray:
        """(columns,): 1 for a column that is raised by half a row, else 0."""
        return (self.columns - np.arange(self.columns)) % 2 * self.hexagonal

    @cached_property
    def positions(self) -> np.ndarray:
        """(n_nodes, 2): each node's row and column."""
        return np.column_stack(np.divmod(np.arange(self.n_nodes), self.columns))

    @cached_property
    def centres(self) -> np.ndarray:
        """(n_nodes, 2): where each node lies, down and across."""
        row, column = self.positions.T
        return np.column_stack([row - self.raised[column] / 2, column * self.pitch])

    def apart(self, difference: np.ndarray, axis: int) -> np.ndarray:
        """The length of a difference of `centres` along an axis, the short way round a torus."""
        period = self.columns * self.pitch if axis else self.rows
        length = np.abs(difference)
        return np.minimum(length, np.abs(period - length)) if self.toroidal else length

    def distances(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """Between the nodes of two arrays that broadcast."""
        down, across = (self.apart(x[a] - x[b], axis) for axis, x in enumerate(self.centres.T))
        return np.hypot(down, across)

    def touch(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """Whether nodes a[i] and b[i] share at least a corner."""
        return self.distances(a, b) < 1.5

    def links(self, *, corners: bool) -> np.ndarray:
        """(n_links, 2): each pair of nodes that share an edge, or with `corners` a corner too."""
        steps = np.array([(0, 1), (1, 0), (1, 1), (1, -1)])
        row, column = (self.positions + steps[:, None]).reshape(-1, 2).T
        a = np.tile(np.arange(self.n_nodes), len(steps))
        b = row % self.rows * self.columns + column % self.columns
        near = (a != b) & (self.distances(a, b) < (1.5 if corners else 1.1))
        pairs = np.sort(np.column_stack([a, b])[near], axis=1)
        first = np.unique(pairs @ [self.n_nodes, 1], return_index=True)[1]
        return pairs[np.sort(first)]

    def extent(self, nodes: np.ndarray) -> np.ndarray:
        """The height and width of the smallest box around these nodes."""
        sides = []
        for x, unit, count in zip(self.centres[nodes].T, (1, self.pitch), self.shape, strict=True):
            gaps = np.diff(np.sort(x), append=x.min() + count * unit)
            sides.append((count * unit - gaps.max() if self.toroidal else np.ptp(x)) + unit)
        return np.array(sides)

    def u_matrix(self, inner_products: np.ndarray) -> np.ndarray:
        """Each node's mean distance to the nodes that it touches, from their inner products.

        A sum would make the border, which has fewer neighbours, look falsely close.
        """
        links = self.links(corners=True)
        (a, b), norms = links.T, inner_products.diagonal()
        lengths = np.sqrt(np.maximum(norms[a] + norms[b] - 2 * inner_products[a, b], 0))
        total = np.bincount(links.ravel(), np.repeat(lengths, 2), self.n_nodes)
        count = np.bincount(links.ravel(), minlength=self.n_nodes)
        return (total / np.maximum(count, 1)).reshape(self.shape)
