"""Whether the differences between configurations hold."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from reseed.report import display
from reseed.report.blocks import Block, Evidence, Table, Text
from reseed.result import StudyResult

MOST_COMPARISONS = 300
MOST_UNFOLDED = 40
VERDICTS = {True: "yes", False: "not clearly"}


def differences(evidence: Evidence) -> Iterator[Block]:
    study, table = evidence.study, evidence.tables["comparisons"]
    if table.empty:
        return
    yield Text(
        [
            "A leads B only if the 95% interval of the difference, from resampling whole runs, "
            "lies above zero. The effect size is rank-biserial: at 1, every value of A exceeds "
            "every value of B."
        ]
    )
    table = table.sort_values("prototypes_a", kind="stable")
    equal = table["prototypes_a"] == table["prototypes_b"]
    for capacity, shown in ("equal", table[equal]), ("unequal", table[~equal]):
        for score in ("ari", "rare_coverage", "nmi", "label_ari", "label_nmi"):
            rows = shown[shown["score"] == score]
            cut = (
                f" These are the first {MOST_COMPARISONS}." if len(rows) > MOST_COMPARISONS else ""
            )
            foremost = score == "ari" and (capacity == "equal" or not equal.any())
            yield Table(
                f"{display.SCORES[score]} at {capacity} capacity",
                f"A is the one with the higher mean.{cut}",
                _comparison_cells(study, rows.head(MOST_COMPARISONS)),
                "comparisons",
                text_columns=2,
                folded=not foremost or len(rows) > MOST_UNFOLDED,
            )


def _comparison_cells(study: StudyResult, table: pd.DataFrame) -> pd.DataFrame:
    names = {c.title: c.title + display.noise_note(c) for c in study.configurations}
    return pd.DataFrame(
        {
            "A": names[row["a"]],
            "B": names[row["b"]],
            "Prototypes": " / ".join(
                f"{count:,}" for count in dict.fromkeys([row["prototypes_a"], row["prototypes_b"]])
            ),
            "A – B": display.difference(row),
            "A leads": "too few runs" if np.isnan(row["low"]) else VERDICTS[row["a_beats_b"]],
            "Effect size": display.number(row["rank_biserial"], 2),
        }
        for _, row in table.iterrows()
    )
