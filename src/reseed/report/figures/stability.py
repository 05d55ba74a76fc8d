"""How well runs agree with each other and with the labels."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from reseed.report.display import SCORES, plotted
from reseed.report.figures import curves, rows
from reseed.report.figures.canvas import line_legend, panels
from reseed.report.figures.palette import Palette
from reseed.result import StudyResult
from reseed.result.configuration import PAIRWISE


def box_plots(study: StudyResult, scores: tuple[str, ...], palette: Palette) -> Figure | None:
    shown = [c for c in plotted(study) if len(c.scores(scores[0]))]
    if not shown:
        return None
    figure, all_axes = rows.row_panels([*map(rows.configuration_name, shown)], len(scores))
    colours = [palette.methods[c.method]["color"] for c in shown]
    for axes, score in zip(all_axes, scores, strict=True):
        rows.boxes(axes, [c.scores(score) for c in shown], colours)
        axes.set_xlabel(SCORES[score])
        axes.locator_params(axis="x", nbins=5)
    return figure


def against_capacity(study: StudyResult, palette: Palette) -> Figure | None:
    shown = [c for c in plotted(study) if len(c.scores("ari"))]
    measures = {SCORES[score]: curves.mean_of(score) for score in PAIRWISE}
    return curves.against_capacity(shown, measures, palette)


def convergence(table: pd.DataFrame, palette: Palette) -> Figure | None:
    """From `robustness.convergence`, in which each configuration starts again at two seeds."""
    if table.empty:
        return None
    figure, all_axes = panels(len(PAIRWISE), 3.4)
    for axes, score in zip(all_axes, PAIRWISE, strict=True):
        for _, curve in table.groupby((table["seeds"] == 2).cumsum()):
            look = palette.methods[curve["method"].iloc[0]]
            every = max(1, len(curve) // 5)
            axes.plot(
                curve["seeds"], curve[f"{score}_error"], lw=0.9, ms=4, markevery=every, **look
            )
        axes.set(xlabel="Seeds", ylabel=f"{SCORES[score]}: error of the mean")
        axes.set_ylim(bottom=0)
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, min_n_ticks=1))
        axes.grid()
    line_legend(figure, {method: palette.methods[method] for method in table["method"]})
    return figure
