"""Single clusters: how many there are, whether they come back, and how they split."""

from itertools import pairwise

import numpy as np
from matplotlib import colormaps
from matplotlib.cm import ScalarMappable
from matplotlib.collections import PolyCollection
from matplotlib.colors import Normalize
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter

from reseed import metrics
from reseed.metrics import DISSOLVED, STABLE
from reseed.outputs import Count
from reseed.report.figures.canvas import colour_bar, label, panels
from reseed.report.figures.palette import INK, MUTED, OTHER, SHARE, Palette, ink_on
from reseed.result import Configuration
from reseed.result.configuration import Trust

MOST_LEVELS = 8
LEAST_FLOW = 0.1  # of the cluster that it enters
GAPS = 0.12  # the share of a row's width that lies between its boxes
BOX = 0.14  # half its height, where rows lie 1 apart


def gap_curve(c: Configuration, palette: Palette) -> Figure:
    curve = c.typical.output(Count)
    assert curve
    gaps, thresholds = curve.gaps, curve.gap_thresholds
    pieces, found = (int(c.typical.run.metrics[name]) for name in ("pieces", "clusters"))
    counts = np.arange(1, len(gaps) + 1)
    figure, (axes,) = panels(1, 2.8, 7)
    axes.fill_between(counts, min(gaps.min(), 0), thresholds, color=OTHER, alpha=0.6, linewidth=0)
    axes.plot(counts, gaps, markersize=3, **palette.methods[c.method])
    axes.axvline(pieces, color=INK, linestyle=":", linewidth=1)
    where = "at the peak" if gaps.argmax() + 1 == pieces else "where the rise slows"
    title = f"{found} clusters, {where}" if found > 1 else "None found"
    if pieces > found:
        title = f"{pieces} pieces, which join into {found} cluster{'s' * (found > 1)}"
    axes.set(xlabel="k", ylabel="Gap", title=title)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    return figure


def trust(own: Trust, colour: str) -> Figure:
    figure, (pairs, clusters, samples) = panels(3, 3.1)
    shares = metrics.co_association(own.votes)
    image = pairs.imshow(shares, colormaps["Blues"].with_extremes(bad=OTHER), vmin=0, vmax=1)
    pairs.set(title="Consensus", xticks=[], yticks=[], xlabel="Samples")
    pairs.spines[:].set_visible(True)
    figure.colorbar(image, ax=pairs, shrink=0.8, ticks=[0, 0.5, 1])

    held = own.sizes > 0
    clusters.plot(own.sizes[held], own.jaccard[held], "o", color=colour, markersize=4, alpha=0.7)
    for level in (STABLE, DISSOLVED):
        clusters.axhline(level, color=MUTED, linestyle=":", linewidth=1)
    limits = own.sizes[held].min() / 2, own.sizes.max() * 2
    clusters.set(title="Clusters", xscale="log", xlim=limits, ylim=(0, 1.04))
    clusters.set(xlabel="Samples in the cluster", ylabel="Mean Jaccard index")
    clusters.xaxis.set_major_locator(
        LogLocator(subs=[1] if limits[1] > 300 * limits[0] else [1, 3])
    )
    clusters.xaxis.set_major_formatter("{x:,.0f}")
    clusters.xaxis.set_minor_formatter(NullFormatter())

    consistency = np.sort(own.consistency[np.isfinite(own.consistency)])
    ranks = np.linspace(0, 1, 500)
    if len(consistency):
        curve = np.quantile(consistency, ranks, method="nearest")
        samples.fill_between(100 * ranks, curve, color=colour, alpha=0.7, linewidth=0)
    samples.set(title="Samples", xlabel="Samples, least consistent first (%)", ylabel="Consistency")
    samples.set(xlim=(0, 100), ylim=(0, 1.04))
    return figure


def tree(ladder: list[Configuration]) -> Figure:
    ladder = [
        ladder[i]
        for i in np.unique(np.linspace(0, len(ladder) - 1, MOST_LEVELS).round()).astype(int)
    ]
    figure, (axes,) = panels(1, 0.6 + 0.85 * len(ladder))
    colours = ScalarMappable(Normalize(0, 1), colormaps[SHARE].with_extremes(bad=OTHER))
    unit = (1 - GAPS) / len(ladder[0].partition)
    sizes = [np.bincount(c.partition[c.partition >= 0]) for c in ladder]
    lefts = [_laid_out(sizes[0], np.argsort(-sizes[0], kind="stable"), unit)]
    ribbons = []
    for level, (coarse, fine) in enumerate(pairwise(ladder)):
        flows = metrics.overlaps(coarse.partition, fine.partition)
        middles = lefts[level] + unit * sizes[level] / 2
        lefts.append(
            _laid_out(sizes[level + 1], _order(flows, middles, len(sizes[level + 1])), unit)
        )
        flows = flows[flows[:, 2] >= LEAST_FLOW * sizes[level + 1][flows[:, 1]]]
        ribbons += _ribbons(flows, lefts[level], lefts[level + 1], level, unit)
    axes.add_collection(PolyCollection(ribbons, facecolors=MUTED, alpha=0.35, linewidths=0))

    for level, (c, left, size) in enumerate(zip(ladder, lefts, sizes, strict=True)):
        jaccard = c.trust.jaccard if c.trust else np.full(len(size), np.nan)
        faces, held = colours.to_rgba(jaccard), np.flatnonzero(size)
        spans = np.column_stack([left, unit * size])[held]
        axes.broken_barh(spans.tolist(), (level - BOX, 2 * BOX), facecolors=faces[held])
        for cluster in held:
            name, width = label(c.cluster_names[cluster], 12), unit * size[cluster]
            if width > 0.008 * (len(name) + 0.5):
                axes.text(
                    left[cluster] + width / 2, level, name, size=7, ha="center", va="center",
                    color=ink_on(tuple(faces[cluster])), in_layout=False,
                )  # fmt: skip
    axes.set_yticks(range(len(ladder)), [label(c.config.partition(" ")[0], 28) for c in ladder])
    axes.set(xlim=(0, 1), ylim=(len(ladder) - 0.8, -0.2), xticks=[])
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    if any(c.trust for c in ladder):
        colour_bar(figure, axes, colours, "Mean Jaccard index")
    return figure


def _order(flows: np.ndarray, middles: np.ndarray, count: int) -> np.ndarray:
    """Each cluster below its main parent, and on the side of its other parents."""
    parent, child, shared = flows[np.argsort(flows[:, 2], kind="stable")].T
    main = np.full(count, np.inf)
    main[child] = middles[parent]
    drift = np.bincount(child, shared * middles[parent], count)
    return np.lexsort((drift / np.maximum(np.bincount(child, shared, count), 1), main))


def _laid_out(sizes: np.ndarray, order: np.ndarray, unit: float) -> np.ndarray:
    """Each box's left edge."""
    steps = unit * sizes[order] + (sizes[order] > 0) * GAPS / max(np.count_nonzero(sizes) - 1, 1)
    return (np.cumsum(steps) - steps)[np.argsort(order)]


def _ribbons(
    flows: np.ndarray, upper: np.ndarray, lower: np.ndarray, level: int, unit: float
) -> list[np.ndarray]:
    flows = flows[np.lexsort((lower[flows[:, 1]], upper[flows[:, 0]]))]
    upper, lower, along = upper.copy(), lower.copy(), np.linspace(0, 1, 9)
    y, bend = level + BOX + along * (1 - 2 * BOX), (1 - np.cos(np.pi * along)) / 2
    ribbons = []
    for parent, child, shared in flows:
        x, width = upper[parent] + bend * (lower[child] - upper[parent]), unit * shared
        ribbons.append(np.column_stack([[*x, *x[::-1] + width], [*y, *y[::-1]]]))
        upper[parent] += width
        lower[child] += width
    return ribbons
