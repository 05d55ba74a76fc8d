"""The grid of a map: where its nodes lie and which of them touch."""

import re
from dataclasses import dataclass

import numpy as np

from reseed.errors import ReseedError

MAX_NODES = 10_000


@dataclass(frozen=True)
class Lattice:
    """A rectangular grid. The node in row i and column j is number `i * columns + j`."""

    rows: int
    columns: int

    @classmethod
    def parse(cls, grid: int | str | tuple[int, int]) -> "Lattice":
        """From `20` (20 x 20), `"12x8"` or `(12, 8)`."""
        text = "x".join(map(str, grid)) if isinstance(grid, tuple | list) else str(grid)
        sides = re.fullmatch(r"([1-9]\d*)(?:\s*[xX×]\s*([1-9]\d*))?", text)
        if not sides:
            raise ReseedError(f"grid={grid} is not a grid. Write grid=20 or grid=12x8.")
        lattice = cls(int(sides[1]), int(sides[2] or sides[1]))
        if lattice.n_nodes > MAX_NODES:
            raise ReseedError(
                f"grid={grid} has {lattice.n_nodes:,} nodes, and the limit is {MAX_NODES:,}. "
                "The grid is the length of a side: grid=20 has 400 nodes."
            )
        return lattice

    @property
    def shape(self) -> tuple[int, int]:
        return self.rows, self.columns

    @property
    def n_nodes(self) -> int:
        return self.rows * self.columns

    @property
    def positions(self) -> np.ndarray:
        """(n_nodes, 2): each node's row and column."""
        return np.column_stack(np.divmod(np.arange(self.n_nodes), self.columns))

    def touch(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """Whether nodes a[i] and b[i] share at least a corner."""
        return np.abs(self.positions[a] - self.positions[b]).max(axis=1) <= 1

    def links(self, *, corners: bool) -> np.ndarray:
        """(n_links, 2): each pair of nodes that share an edge, or with `corners` a corner too."""
        node = np.arange(self.n_nodes).reshape(self.shape)
        sides = [(node[:, :-1], node[:, 1:]), (node[:-1], node[1:])]
        if corners:
            sides += [(node[:-1, :-1], node[1:, 1:]), (node[:-1, 1:], node[1:, :-1])]
        return np.vstack([np.column_stack([a.ravel(), b.ravel()]) for a, b in sides])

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
