"""A report's files: the tables, and then the page."""

from pathlib import Path

import pandas as pd

from reseed.failures import guard
from reseed.report.advice import recommendation
from reseed.result import (
    StudyResult,
    choices,
    cluster_tables,
    confounding,
    robustness,
    subtype_tables,
    tables,
)
from reseed.result.comparison import Comparison
from reseed.spreadsheet import write_csv

ALWAYS_WRITTEN = ("stability", "coverage")
TABLES = {
    table.__name__: table
    for table in (
        recommendation,
        *(tables.stability, tables.coverage, tables.classes, tables.cost, tables.pairs),
        *(tables.map_quality, tables.territories),
        *(
            cluster_tables.trust,
            cluster_tables.clusters,
            cluster_tables.tree,
            cluster_tables.splits,
        ),
        *(cluster_tables.rare_groups, cluster_tables.rare_group_samples),
        *(cluster_tables.markers, cluster_tables.panels),
        *(confounding.covariates, confounding.correction, choices.choices),
        *(subtype_tables.subtypes, subtype_tables.subtype_samples),
        *(robustness.comparisons, robustness.convergence, robustness.seed_blocks),
    )
}


def write_report(
    title: str, studies: list[StudyResult], folder: Path, comparisons: list[Comparison]
) -> None:
    from reseed.report.page import write_page  # loads matplotlib, which a sweep does without

    failed: list[str] = []
    computed: dict[StudyResult, dict[str, pd.DataFrame]] = {study: {} for study in studies}
    for name, table in TABLES.items():
        with guard(f"{name}.csv") as lines:
            for study in studies:
                computed[study][name] = table(study)
            whole = tables.joined([own[name] for own in computed.values()])
            if len(whole) or name in ALWAYS_WRITTEN:
                write_csv(whole, folder / f"{name}.csv")
        failed += lines
    if comparisons:
        write_csv(tables.joined([own.verdict for own in comparisons]), folder / "verdict.csv")
        write_csv(
            tables.joined([own.mapping for own in comparisons]), folder / "cluster_mapping.csv"
        )
    write_page(title, computed, folder, failed, comparisons)
