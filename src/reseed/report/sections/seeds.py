"""Whether the seeds were enough, and whether their choice mattered."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from reseed.report import display
from reseed.report.blocks import Block, Evidence, Picture, Table
from reseed.report.figures import stability


def checks(evidence: Evidence) -> Iterator[Block]:
    yield Picture(
        "Convergence with the number of seeds",
        "A curve per configuration, in its method's colour: how far its mean would move with a new "
        "set of so many seeds. Differences smaller than about three times this need more seeds.",
        partial(stability.convergence, evidence.tables["convergence"], evidence.palette),
        "convergence",
    )
    table = evidence.tables["seed_blocks"]
    if table.empty:
        return
    cells = {
        "Configuration": table["configuration"],
        "Score": table["score"].map(display.SCORES),
        "Consecutive seeds": display.mean_and_std(table, "block"),
        "Scattered seeds": display.mean_and_std(table, "scattered"),
        "Difference": [display.difference(row) for _, row in table.iterrows()],
    }
    yield Table(
        "Seed-block check",
        "The same configuration on seeds drawn from the whole range. If the 95% interval of the "
        "difference includes zero, there is no sign that consecutive seeds matter.",
        pd.DataFrame(cells),
        "seed_blocks",
        text_columns=2,
    )
