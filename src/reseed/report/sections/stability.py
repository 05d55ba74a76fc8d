"""Whether another seed gives the same clusters, and whether they match the labels."""

from collections.abc import Iterator
from functools import partial

from reseed.report import display
from reseed.report.blocks import Block, Evidence, Picture, Table
from reseed.report.figures import stability
from reseed.result.configuration import PAIRWISE

BOX_PLOT = "A box spans the middle half, its line is the median and its diamond the mean."


def across_seeds(evidence: Evidence) -> Iterator[Block]:
    study, palette, table = evidence.study, evidence.palette, evidence.tables["stability"]
    yield Picture(
        "Agreement between runs",
        f"Each pair of runs gives one value, on the samples that both saw, and 1 means the same "
        f"clusters. {BOX_PLOT}",
        partial(stability.box_plots, study, PAIRWISE, palette),
        "stability",
    )
    yield Picture(
        "Stability against the number of prototypes",
        "Compare methods at the same capacity: NMI rises by chance with the number of clusters, "
        "and ARI does not. Bars are 95% intervals.",
        partial(stability.against_capacity, study, palette),
        "stability-capacity",
    )
    if study.labelled:
        yield Picture(
            "Agreement with the labels",
            "Each run gives one value. Splitting a class lowers these scores, however pure the "
            f"pieces are. {BOX_PLOT}",
            partial(stability.box_plots, study, ("label_nmi", "label_ari"), palette),
            "label-agreement",
        )
    cells = display.stability(study)
    for score in PAIRWISE:
        notes = map(display.interval, table[f"{score}_low"], table[f"{score}_high"])
        column = display.SCORES[score]
        cells[column] = list(map(display.noted, cells[column], notes))
    yield Table(
        "Stability by configuration and capacity",
        "Mean ± standard deviation. From five seeds on, a pairwise mean has its 95% interval "
        "below it. Where a method sets no capacity, Prototypes is the median number of clusters.",
        cells,
        "stability",
    )
