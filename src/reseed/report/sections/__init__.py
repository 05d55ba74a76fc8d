"""The page's sections, in order. To add one, write a function that yields blocks and list it."""

from collections.abc import Callable, Iterator

from reseed.report.blocks import Block, Evidence
from reseed.report.sections import comparisons, cost, coverage, data, growth, maps, seeds, stability

SECTIONS: dict[str, Callable[[Evidence], Iterator[Block]]] = {
    "What was read": data.what_was_read,
    "Stability": stability.across_seeds,
    "Class recovery": coverage.recovery,
    "Comparisons": comparisons.differences,
    "Number of clusters": growth.cluster_counts,
    "Growing networks": growth.networks,
    "Map quality": maps.quality,
    "Maps": maps.pictures,
    "Checks of the seeds": seeds.checks,
    "Cost": cost.per_run,
}
