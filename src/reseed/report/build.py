"""The aggregation job: from the store to reports/<name>/."""

from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from reseed.aggregation import Study, cluster_tables, robustness, tables
from reseed.errors import ReseedError
from reseed.report.failures import guard
from reseed.report.folder import PAGE, folder_for, publish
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
    store: Store,
    studies: list[Study],
    names: list[str],
    sweeps: list[str] | None = None,
    overwrite: bool = False,
) -> Path:
    """Write the report of these experiments, and log it to each. Returns the page's path."""
    title = ", ".join(names) + (f" ({', '.join(sweeps)})" if sweeps else "")
    folder = folder_for(names, sweeps)
    # Drafted elsewhere, so that a failure keeps the last report and no user's file is logged.
    with TemporaryDirectory() as scratch:
        draft = Path(scratch)
        write(title, studies, draft)
        publish(draft, folder, overwrite)
        try:
            for name in names:
                store.experiment(name).log_report(draft, f"Report: {title}")
        except ReseedError as error:
            say(f"\nThe report is written, but not logged. {error}", style="yellow")
    return folder / PAGE


def write(title: str, studies: list[Study], folder: Path) -> None:
    from reseed.report.page import write_page  # loads matplotlib, which a sweep does without

    failed: list[str] = []
    computed: dict[Study, dict[str, pd.DataFrame]] = {study: {} for study in studies}
    for table in TABLES:
        with guard(file := f"{table.__name__}.csv") as lines:
            frames = [table(study) for study in studies]
            for own, frame in zip(computed.values(), frames, strict=True):
                own[table.__name__] = frame
            filled = [frame for frame in frames if len(frame)]
            if filled or table in ALWAYS_WRITTEN:
                write_csv(pd.concat(filled or frames), folder / file)
        failed += lines
    write_page(title, computed, folder, failed)
