"""The aggregation job: from the store to reports/<name>/."""

import re
from pathlib import Path

import pandas as pd

from reseed import aggregation
from reseed.aggregation import tables
from reseed.cache import digest
from reseed.report.spreadsheet import write_csv
from reseed.report.terminal import show_study
from reseed.tracking import Store


def build(
    store: Store,
    names: list[str],
    sweeps: list[str] | None = None,
    rare: list[str] | None = None,
    *,
    show: bool = False,
) -> Path:
    studies = aggregation.collect(store, names, sweeps, rare)
    folder = Path("reports", "+".join(map(_file_name, names)))
    folder.mkdir(parents=True, exist_ok=True)
    for table in (tables.stability, tables.coverage):
        write_csv(pd.concat(map(table, studies)), folder / f"{table.__name__}.csv")
    if show:
        for study in studies:
            show_study(study)
    return folder


def _file_name(name: str) -> str:
    """`name`, if it is safe as one part of a path; else a safe name that no other shares."""
    safe = re.sub(r'[<>:"/\\|?*\x00-\x1f]|^\.', "_", name)[:80]
    return name if safe == name else f"{safe}-{digest(name)[:6]}"
