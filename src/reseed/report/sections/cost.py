"""The time that the fits took."""

from collections.abc import Iterator

from reseed.report import display
from reseed.report.blocks import Block, Evidence, Table
from reseed.result.tables import timed


def per_run(evidence: Evidence) -> Iterator[Block]:
    table = evidence.tables["cost"]
    if table.empty:
        return
    cells = display.titles(timed(evidence.study))
    cells["Runs"] = table["runs"]
    cells["Seconds per run"] = display.mean_and_std(table, "seconds")
    cells["Median"] = table["seconds_median"].map("{:.3g}".format)
    cells["Relative"] = table["relative"].map("{:,.1f}×".format)
    cells["All runs"] = table["total_seconds"].map("{:,.2f}".format)
    yield Table(
        "Cost per run",
        "Seconds to train and assign, as mean ± standard deviation; Relative compares the medians, "
        "because a process's first run also loads the kernels. A method that builds on another "
        "includes its fits. "
        f"These runs spent another {table['geometry_seconds'].sum():,.1f} s on shared geometry.",
        cells,
        "cost",
    )
