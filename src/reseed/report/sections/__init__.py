"""The page's sections, in order. To add one, write a function that yields blocks and list it."""

from collections.abc import Callable, Iterable

from reseed.report.blocks import Block, Evidence, Questions
from reseed.report.findings import findings
from reseed.report.sections import (
    artefacts,
    comparisons,
    cost,
    count,
    coverage,
    data,
    growth,
    maps,
    seeds,
    stability,
    subtypes,
    trust,
)

SECTIONS: dict[str, Callable[[Evidence], Iterable[Block]]] = {
    "Findings": lambda evidence: [Questions(findings(evidence.study))],
    "What was read": data.what_was_read,
    "Subtypes": subtypes.consensus,
    "Number of clusters": count.number_of_clusters,
    "Is it real?": artefacts.is_it_real,
    "Rare groups": trust.rare_groups,
    "What to trust": trust.what_to_trust,
    "Markers": trust.markers,
    "Stability": stability.across_seeds,
    "Class recovery": coverage.recovery,
    "Comparisons": comparisons.differences,
    "Growing networks": growth.networks,
    "Map quality": maps.quality,
    "Maps": maps.pictures,
    "Checks of the seeds": seeds.checks,
    "Cost": cost.per_run,
}
