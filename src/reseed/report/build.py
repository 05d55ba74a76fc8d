"""The aggregation job: from the store to reports/<name>/."""

from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from reseed.aggregation import Study, cluster_tables, robustness, tables
from reseed.errors import ReseedError
from reseed.report.folder import folder_for, publish
from reseed.report.terminal import say
from reseed.spreadsheet import write_csv
from reseed.tracking import Store

ALWAYS_WRITTEN = (tables.stability, tables.coverage)
TABLES = (
    *ALWAYS_WRITTEN,
    cluster_tables.recommendation,
    cluster_tables.trust,
    cluster_tables.clusters,
    cluster_tables.rare_groups,
    cluster_tables.rare_group_samples,
    cluster_tables.tree,
    cluster_tables.markers,
    cluster_tables.panels,
    tables.classes,
    tables.cost,
    tables.map_quality,
    tables.territories,
    tables.pairs,
    robustness.comparisons,
    robustness.convergence,
    robustness.seed_blocks,
)


def build(
    store: Store, studies: list[Study], names: list[str], sweeps: list[str] | None = None
) -> Path:
    """Write the report of these experiments, and log it to each. Returns the page's path."""
    title = ", ".join(names) + (f" ({', '.join(sweeps)})" if sweeps else "")
    folder = folder_for(names, sweeps)
    # Drafted elsewhere, so that a failure keeps the last report and no user's file is logged.
    with TemporaryDirectory() as scratch:
        draft = Path(scratch)
        _write(title, studies, draft)
        publish(draft, folder)
        try:
            for name in names:
                store.experiment(name).log_report(draft, f"Report: {title}")
        except ReseedError as error:
            say(f"\nThe report is written, but not logged. {error}", style="yellow")
    return folder / "index.html"


def _write(title: str, studies: list[Study], folder: Path) -> None:
    from reseed.report.page import write_page  # loads matplotlib, which a sweep does without

    computed = {study: {table.__name__: table(study) for table in TABLES} for study in studies}
    for table in TABLES:
        frames = [own[table.__name__] for own in computed.values()]
        filled = [frame for frame in frames if len(frame)]
        if filled or table in ALWAYS_WRITTEN:
            write_csv(pd.concat(filled or frames), folder / f"{table.__name__}.csv")
    write_page(title, computed, folder)
