"""The tree of broad and fine types."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from reseed.outputs import Tree
from reseed.report.figures.canvas import legend, panels
from reseed.report.figures.palette import INK, MUTED

LOOKS: dict[bool, dict[str, Any]] = {
    True: {"color": INK, "ls": "-"},
    False: {"color": MUTED, "ls": (0, (3, 2))},
}
MOST_ROWS = 60


def tree(own: Tree) -> Figure | None:
    """A large tree ends at its clusters, or above them."""
    n_leaves, under = len(own.clusters), own.leaves_under
    rows = n_leaves if n_leaves <= MOST_ROWS else min(len(own.jaccards), MOST_ROWS)
    if rows < 2:
        return None
    figure, (axes,) = panels(1, 0.9 + 0.19 * rows)
    sizes, names = np.bincount(own.leaves), []

    def draw(node: int) -> tuple[float, float]:
        """Returns where the node lies."""
        if node < 2 * n_leaves - rows:
            names.append(_name(own, under[node], sizes))
            return 0, len(names) - 1
        split = node - n_leaves
        sides = sorted(own.splits[split], key=lambda side: -sizes[under[side]].sum())
        (x1, y1), (x2, y2) = map(draw, sides)
        x, look = min(x1, x2) - 1, LOOKS[bool(own.splits_apart[split])]
        axes.plot([x1, x, x, x2], [y1, y1, y2, y2], lw=1.1, **look)
        axes.annotate(
            f"{own.split_recurrences[split]:.0%}", (x, (y1 + y2) / 2), (2, 0), size=6.5,
            textcoords="offset points", va="center", color=INK,
        )  # fmt: skip
        return x, (y1 + y2) / 2

    draw(2 * n_leaves - 2)
    axes.set_yticks(range(rows), names, size=7.5)
    axes.set(xticks=[], ylim=(rows - 0.5, -0.5))
    axes.margins(x=0.01)
    axes.tick_params(length=0, labelleft=False, labelright=True)
    axes.grid(visible=False)
    axes.spines[:].set_visible(False)
    meanings = {"A valley parts the sides": True, "They grade into each other": False}
    legend(figure, {text: Line2D([], [], **LOOKS[apart]) for text, apart in meanings.items()})
    return figure


def _name(own: Tree, leaves: list[int], sizes: np.ndarray) -> str:
    clusters, samples = np.unique(own.clusters[leaves]), f"({sizes[leaves].sum():,})"
    if len(clusters) > 1:
        return f"{len(clusters)} clusters {samples}"
    is_whole = len(leaves) == (own.clusters == clusters[0]).sum()
    return f"{'Cluster' if is_whole else 'Part of cluster'} {clusters[0]} {samples}"
