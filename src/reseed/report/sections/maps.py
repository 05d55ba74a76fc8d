"""The methods that lay their prototypes out on a grid."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from reseed import metrics
from reseed.outputs import Map
from reseed.report import display
from reseed.report.blocks import Block, Evidence, Heading, Picture, Table, Text
from reseed.report.figures import map_scores, maps
from reseed.report.figures.canvas import label
from reseed.report.figures.palette import AMOUNT, DENSITY, SHARE
from reseed.report.figures.raster import Raster
from reseed.report.figures.rows import class_name
from reseed.result import Configuration, StudyResult
from reseed.result.tables import COHERENT, maps_of

WELL_OCCUPIED = 0.8


def quality(evidence: Evidence) -> Iterator[Block]:
    study, table = evidence.study, evidence.tables["map_quality"]
    if table.empty:
        return
    yield Picture(
        "Map quality against grid size",
        "Lower errors are better. Occupancy falls once a grid has more nodes than the data fills.",
        partial(map_scores.quality, study, evidence.palette),
        "map-quality",
    )
    cells = display.titles(maps_of(study))
    for name, title in display.MAP_MEASURES.items():
        if table[f"{name}_mean"].notna().any():
            cells[title] = display.mean_and_std(table, name)
    yield Table(
        "Map quality by grid",
        "Mean ± standard deviation over the seeds. Quantization error is the mean distance from a "
        "sample to its node, topographic error the share of samples whose two best nodes do not "
        "touch, and occupancy the share of nodes that hold a sample.",
        cells,
        "map_quality",
    )


def pictures(evidence: Evidence) -> Iterator[Block]:
    study = evidence.study
    asked = [c for c in study.focus if c.is_map]
    asked.sort(key=lambda c: -c.prototypes)
    others = [c for c in _fullest(study) if c.method not in {own.method for own in asked}]
    files: set[str] = set()
    for c in asked + others:
        files.add(file := c.title if c.method + c.context in files else c.method + c.context)
        yield from _one_map(evidence, c, file)
        if study.labelled:
            yield from _territories(evidence, c, file)


def _fullest(study: StudyResult) -> list[Configuration]:
    """For each method, its largest map that leaves few nodes empty; else its fullest."""

    def merit(c: Configuration) -> tuple[float, int, bool]:
        return min(c.metrics["occupancy"].mean(), WELL_OCCUPIED), c.prototypes, not c.variant

    whole = [c for c in maps_of(study) if not c.subsamples]
    best = {(c.method, c.context): c for c in sorted(whole, key=merit)}
    return [c for c in whole if c in best.values()]


def _one_map(evidence: Evidence, configuration: Configuration, file: str) -> Iterator[Block]:
    study, shown = evidence.study, configuration.typical
    own = shown.output(Map)
    assert own
    u_matrix, raster = own.u_matrix, Raster(own.grid)
    yield Heading(configuration.title)
    if own.grid.toroidal:
        yield Text(["This map is a torus: in each picture, opposite borders touch."])
    if len(configuration.runs) > 1:
        yield Text(
            [
                f"The run is seed {shown.run.identity.seed}, the one of {len(configuration.runs)} "
                "that agrees best with the others. The labels had no part in choosing it."
            ]
        )
    yield Picture(
        "U-matrix",
        "Bright ridges are gaps in the data, and dark basins are groups.",
        partial(maps.node_values, raster, u_matrix, "Mean distance to neighbours"),
        f"{file}-u-matrix",
    )
    hits = np.bincount(shown.partition[shown.partition >= 0], minlength=u_matrix.size)
    hits = np.where(hits, hits, np.nan)
    yield Picture(
        "Hit map",
        "How many samples each node holds. White nodes are empty.",
        partial(maps.node_values, raster, hits, "Samples", limits=(0, float(np.nanmax(hits)))),
        f"{file}-hits",
    )
    if study.data.labels is not None:
        dominance = metrics.Classes(study.data.labels).dominance(shown.partition, u_matrix.size)
        yield from _classes_on_map(evidence, file, *dominance, raster)
        yield Picture(
            "Calibrated U-matrix",
            "Lines part the classes' regions. A mark a(b/c) says that b of the c samples of class "
            "a lie in that one region. The labels draw these borders, so this is no score of a "
            "clustering. Where marks would overlap, the larger class keeps its own.",
            partial(maps.calibrated, study, raster, u_matrix, *dominance[:2], evidence.palette),
            f"{file}-calibrated",
        )
    else:
        yield Picture(
            "Territories",
            "The basins of the U-matrix, here pale, by the numbers that markers and exports use.",
            partial(maps.basins, raster, u_matrix, configuration.territories),
            f"{file}-basins",
        )
    if len(planes := own.planes):
        low, high = planes.min((1, 2), keepdims=True), planes.max((1, 2), keepdims=True)
        titles = [
            f"{label(feature, 20)}\n{plane.min():.3g} to {plane.max():.3g}"
            for feature, plane in zip(
                configuration.data.features[own.plane_features], planes, strict=True
            )
        ]
        scaled = (planes - low) / np.where(high > low, high - low, 1)
        yield Picture(
            "Component planes",
            "The prototypes' values, after preprocessing, of the features that weigh most on the "
            "first two principal axes. Features with like planes vary together.",
            partial(maps.mosaic, raster, titles, scaled, "Place in the feature's range", AMOUNT),
            f"{file}-planes",
        )


def _classes_on_map(
    evidence: Evidence,
    file: str,
    counts: np.ndarray,
    dominant: np.ndarray,
    purity: np.ndarray,
    raster: Raster,
) -> Iterator[Block]:
    study, palette = evidence.study, evidence.palette
    yield Picture(
        "Purity map",
        "Classes mix in dark nodes. White nodes hold no labelled sample.",
        partial(maps.node_values, raster, purity, "Share of the dominant class", SHARE, (0, 1)),
        f"{file}-purity",
    )
    yield Picture(
        "Dominant-label map",
        "Each node has the colour of its most frequent class, and each connected piece carries "
        "that class's mark.",
        partial(maps.dominant_labels, study, raster, dominant, palette),
        f"{file}-dominant-labels",
    )
    classes = display.shown_classes(study)
    titles = [
        f"{class_name(study, i, palette, 17)}\n(n={study.data.class_sizes[i]:,})" for i in classes
    ]
    density = counts[:, classes] / counts[:, classes].max(axis=0)
    tiles = np.where(density, density, np.nan).T
    yield Picture(
        "Density of each class",
        "Where each class's samples lie, whether it dominates there or not. White nodes hold none.",
        partial(
            maps.mosaic,
            raster,
            titles,
            tiles,
            "Samples, relative to the class's fullest node",
            DENSITY,
        ),
        f"{file}-class-density",
    )


def _territories(evidence: Evidence, configuration: Configuration, file: str) -> Iterator[Block]:
    study = evidence.study
    yield Picture(
        "Territories across seeds",
        "A class's territory is the nodes that it dominates; the boxes span the runs in which it "
        f"has one. Right of the dotted line, at least {COHERENT:.0%} of it is in one piece.",
        partial(map_scores.coherence, study, configuration, evidence.palette),
        f"{file}-territories",
    )
    n_classes, table = len(study.data.class_sizes), evidence.tables["territories"]
    table = table.iloc[maps_of(study).index(configuration) * n_classes :].head(n_classes)
    table = table[np.isin(study.data.by_size, display.shown_classes(study))]
    cells = {
        "Class": table["class"],
        "Runs with a territory": table["runs_with_territory"],
        "Coherence": display.mean_and_std(table, "coherence", 2),
        "Aspect ratio": display.mean_and_std(table, "aspect_ratio", 2),
        f"Runs {COHERENT:.0%} in one piece": table["runs_coherent"],
    }
    yield Table(
        f"Territories on {configuration.title}",
        f"Mean ± standard deviation; counts are out of {len(configuration.runs)}. The aspect ratio "
        "is the long side of the largest piece's bounding box over its short side.",
        pd.DataFrame(cells),
        "territories",
        folded=True,
    )
