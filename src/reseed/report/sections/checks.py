"""Whether the differences hold, and whether the seeds were enough."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from reseed.aggregation import Study
from reseed.report import display
from reseed.report.blocks import Block, Evidence, Picture, Table, Text
from reseed.report.figures import stability

MOST_COMPARISONS = 300
MOST_UNFOLDED = 40
VERDICTS = {True: "yes", False: "not clearly"}


def comparisons(evidence: Evidence) -> Iterator[Block]:
    study, table = evidence.study, evidence.tables["comparisons"]
    if table.empty:
        return
    yield Text(
        [
            "A leads B only if the 95% interval of the difference, from resampling whole runs, "
            "lies above zero. Mann-Whitney's p stands beside it, with the rank-biserial effect "
            "size (1: every value of A exceeds every value of B). Pairs of runs are not "
            "independent, since each run is in many, so for pairwise scores that p is too small."
        ]
    )
    equal = table[table["prototypes_a"] == table["prototypes_b"]]
    shown = table if equal.empty else equal.sort_values("prototypes_a", kind="stable")
    capacity = "unequal" if equal.empty else "equal"
    for score in ("ari", "nmi", "label_ari", "label_nmi"):
        rows = shown[shown["score"] == score]
        cut = f" These are the first {MOST_COMPARISONS}." if len(rows) > MOST_COMPARISONS else ""
        yield Table(
            f"{display.SCORES[score]} at {capacity} capacity",
            f"A is the one with the higher mean.{cut}",
            _comparison_cells(study, rows.head(MOST_COMPARISONS)),
            "comparisons",
            text_columns=2,
            folded=score != "ari" or len(rows) > MOST_UNFOLDED,
        )


def _comparison_cells(study: Study, table: pd.DataFrame) -> pd.DataFrame:
    names = {c.title: c.title + display.noise_note(c) for c in study.configurations}
    return pd.DataFrame(
        {
            "A": names[row["a"]],
            "B": names[row["b"]],
            "Prototypes": " / ".join(
                f"{count:,}" for count in dict.fromkeys([row["prototypes_a"], row["prototypes_b"]])
            ),
            "A – B": _difference(row),
            "A leads": "too few runs" if np.isnan(row["low"]) else VERDICTS[row["a_beats_b"]],
            "Mann-Whitney p": "–" if np.isnan(p := row["mann_whitney_p"]) else f"{p:.2g}",
            "Effect size": display.number(row["rank_biserial"], 2),
        }
        for _, row in table.iterrows()
    )


def seeds(evidence: Evidence) -> Iterator[Block]:
    yield Picture(
        "Convergence with the number of seeds",
        "A curve per configuration: how far its mean would move with a new set of so many seeds. "
        "Differences smaller than about twice this need more seeds.",
        stability.convergence(evidence.tables["convergence"], evidence.palette),
        "convergence",
    )
    table = evidence.tables["seed_blocks"]
    if table.empty:
        return
    cells = {
        "Configuration": table["method"] + " " + table["config"],
        "Score": table["score"].map(display.SCORES),
        "Consecutive seeds": display.mean_and_std(table, "block"),
        "Scattered seeds": display.mean_and_std(table, "scattered"),
        "Difference": [_difference(row) for _, row in table.iterrows()],
    }
    yield Table(
        "Seed-block check",
        "The same configuration on seeds drawn from the whole range. If the 95% interval of the "
        "difference includes zero, there is no sign that consecutive seeds matter.",
        pd.DataFrame(cells),
        "seed_blocks",
        text_columns=2,
    )


def _difference(row: pd.Series) -> str:
    interval = display.interval(row["low"], row["high"])
    return display.noted(display.number(row["difference"]), interval)
