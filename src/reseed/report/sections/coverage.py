"""Which classes get clusters of their own."""

from collections.abc import Iterator
from functools import partial

from reseed.report import display
from reseed.report.blocks import Block, Evidence, Picture, Table, Text
from reseed.report.figures import coverage
from reseed.result.study import RECOVERED


def recovery(evidence: Evidence) -> Iterator[Block]:
    study, palette = evidence.study, evidence.palette
    if not study.labelled:
        return
    yield Text(
        [
            "Capture is the share of a class that lies in clusters which it dominates. Purity is "
            "its mean share of those clusters. Effective coverage is their product.",
            "Small clusters cover any class, so two baselines stand beside it. Held out, clusters "
            "are named from four fifths of the samples and scored on the rest. By chance is the "
            "coverage of shuffled labels.",
        ]
    )
    yield Picture(
        "Coverage of the rare classes",
        "Bars are 95% intervals. A black tick is the held-out coverage, and grey the chance level. "
        f"Right of the dotted line, at {RECOVERED}, a class counts as recovered.",
        partial(coverage.rare_classes, study, palette),
        "rare-coverage",
    )
    yield Picture(
        "Coverage against the number of prototypes",
        "Smaller clusters cover any class better, so compare methods at the same capacity. Bars "
        "are 95% intervals. Faint lines are held out, and grey is the highest chance level.",
        partial(coverage.against_capacity, study, palette),
        "coverage-capacity",
    )
    yield Picture(
        "Coverage by class and configuration",
        "Classes run from the largest to the smallest, with the rare ones in bold. A dark column "
        "is a class that nothing recovers. Small figures are held out and by chance.",
        partial(coverage.heat_map, study, palette),
        "coverage-heat-map",
    )
    yield Picture(
        "Capture against purity",
        "A point is one class under one configuration, larger with more prototypes; a class that "
        "never dominates a cluster has none. Dotted curves join coverages of 0.25, 0.5 and 0.75.",
        partial(coverage.capture_against_purity, study, palette),
        "capture-purity",
    )
    yield Table(
        "Effective coverage of the rare classes",
        "From five seeds on, the 95% interval stands below each value. The last columns are means "
        "over these classes.",
        display.rare_coverage(study, intervals=True),
        "coverage",
    )
