"""How the clusters of two studies correspond."""

import numpy as np
from matplotlib.figure import Figure

from reseed.report.figures import canvas
from reseed.result.comparison import Comparison

MOST_CLUSTERS = 40


def shared_samples(comparison: Comparison) -> Figure:
    """They are ordered so that matching clusters lie on the diagonal."""
    table = comparison.mapping.pivot(index="cluster_a", columns="cluster_b", values="samples")
    table = table.loc[table.sum(axis=1).nlargest(MOST_CLUSTERS).index].fillna(0)
    totals, table = table.sum(axis=1), table[table.sum().nlargest(MOST_CLUSTERS).index]
    table = table.iloc[:, np.argsort(table.to_numpy().argmax(axis=0), kind="stable")]
    table = table.iloc[np.argsort(table.to_numpy().argmax(axis=1), kind="stable")]
    shares, (n_rows, n_columns) = table.div(totals[table.index], axis=0).to_numpy(), table.shape
    width = min(canvas.WIDTH, 1.5 + 0.42 * max(n_columns, 6))
    figure, (axes,) = canvas.panels(1, 0.9 + 0.26 * n_rows, width)
    axes.pcolormesh(shares, cmap="Blues", vmin=0, vmax=1, edgecolors="white", linewidth=0.5)
    for row, column in np.argwhere(shares >= 0.05):
        colour = "white" if shares[row, column] > 0.6 else "black"
        count = f"{table.iat[row, column]:,.0f}"
        axes.text(column + 0.5, row + 0.5, count, ha="center", va="center", color=colour, size=8)
    axes.set_xticks(np.arange(n_columns) + 0.5, map(canvas.label, table.columns))
    axes.set_yticks(np.arange(n_rows) + 0.5, map(canvas.label, table.index))
    a, b = (f"Cluster of {canvas.label(name)}" for name in comparison.names)
    axes.set(xlabel=b, ylabel=a, ylim=(n_rows, 0))
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    return figure
