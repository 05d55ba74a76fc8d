"""How good the maps are, over all their seeds."""

import numpy as np
from matplotlib.figure import Figure

from reseed.report.display import MAP_MEASURES, plotted, shown_classes
from reseed.report.figures import curves, rows
from reseed.report.figures.palette import MUTED, Palette
from reseed.result import Configuration, StudyResult
from reseed.result.tables import COHERENT


def quality(study: StudyResult, palette: Palette) -> Figure | None:
    maps = [c for c in plotted(study) if c.is_map and not c.degenerate.all()]
    measures = {
        title: curves.mean_of(name)
        for name, title in MAP_MEASURES.items()
        if any(np.isfinite(c.metric(name)).any() for c in maps)
    }
    figure = curves.against_capacity(maps, measures, palette)
    for axes in figure.axes if figure else []:
        axes.set_xlabel("Nodes")
    return figure


def coherence(study: StudyResult, configuration: Configuration, palette: Palette) -> Figure | None:
    if len(configuration.runs) < 2:
        return None
    classes = shown_classes(study)
    samples = [values[~np.isnan(values)] for values in configuration.recovery.coherence.T[classes]]
    n_runs = len(configuration.runs)
    names = [
        f"{rows.class_name(study, index, palette)} ({len(values)} of {n_runs} runs)"
        for index, values in zip(classes, samples, strict=True)
    ]
    figure, (axes,) = rows.row_panels(names, 1)
    rows.boxes(axes, samples, [palette.classes[study.data.classes[index]] for index in classes])
    axes.axvline(COHERENT, color=MUTED, linestyle=":", linewidth=1)
    axes.set(xlabel="Coherence: the share of a class's nodes in its largest piece", xlim=(0, 1.02))
    return figure
