"""The answer's clusters against covariates, and under other preprocessing."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from reseed import metrics
from reseed.report import display
from reseed.report.blocks import Block, Evidence, Table
from reseed.result import Configuration

MOST_ROWS, MOST_UNFOLDED = 100, 30
FLAG = "⚑"


def is_it_real(evidence: Evidence) -> Iterator[Block]:
    for c in evidence.study.focus[:1]:
        yield from _against_covariates(evidence.tables["covariates"], c)
        yield from _with_and_without(evidence.tables["correction"])
        yield from _under_choices(evidence.tables["choices"], c)


def _against_covariates(table: pd.DataFrame, c: Configuration) -> Iterator[Table]:
    if (table := table[table["configuration"] == c.title]).empty:
        return
    yield _by_cluster(
        f"The clusters of {c.title} against covariates",
        "A category gives its commonest value in the cluster, above that value's share of all the "
        f"samples. An amount gives its median, above the AUC. {FLAG} marks a cluster that follows "
        "the covariate far more than chance allows. It may be an artefact, or a real type that "
        "only some samples have.",
        table.assign(cell=[_covariate_cell(row) for row in table.to_dict("records")]),
        "covariate",
        "covariates",
    )


def _covariate_cell(row: dict) -> str:
    mark = f"{FLAG} " * row["flagged"]
    if np.isnan(row["value"]):
        return "–"
    if row["measure"] == "share":
        return f"{mark}{row['level'][:24]}: {row['value']:.0%}\nchance {row['chance']:.0%}"
    median = format(row["median"], ",.0f" if abs(row["median"]) >= 100 else ".3g")
    return f"{mark}{median}\nAUC {row['value']:.2f}"


def _with_and_without(table: pd.DataFrame) -> Iterator[Table]:
    if table.empty:
        return
    cells = {"Values": np.where(table["corrected"], "Corrected", "Uncorrected")}
    cells |= {"Clusters": table["clusters"], "Of them, one batch": table["one_batch"]}
    for name, column in {"batches": "batch_ari", "labels": "label_ari"}.items():
        if table[column].notna().any():
            cells[f"ARI with the {name}"] = table[column].map(display.number)
    yield Table(
        f"With and without correction for {table['batch'].iloc[0]}",
        "A correction that works lowers the agreement with the batches. A cluster that is still "
        "one batch is either a type that the others lack, or a correction that failed.",
        pd.DataFrame(cells),
        "correction",
    )


def _under_choices(table: pd.DataFrame, c: Configuration) -> Iterator[Table]:
    if (table := table[table["configuration"] == c.title]).empty:
        return
    recut = np.where(
        table["parts"] > 1, "splits in " + table["parts"].astype(str), "cut another way"
    )
    fates = np.where(table["joins"] == "", recut, "joins " + table["joins"].str[:24])
    cells = map(
        display.noted, table["jaccard"].map("{:.2f}".format), np.where(table["survives"], "", fates)
    )
    yield _by_cluster(
        f"The clusters of {c.title} under other preprocessing",
        f"Each cluster's Jaccard index with its best match. From {metrics.STABLE} it survives.",
        table.assign(cell=list(cells)),
        "choice",
        "choices",
    )


def _by_cluster(title: str, caption: str, table: pd.DataFrame, heading: str, source: str) -> Table:
    """A row per cluster, largest first, and a column for each value of `heading`."""
    wide = table.pivot(index=["cluster", "size"], columns=heading, values="cell")
    wide = wide[table[heading].unique()].sort_index(
        level="size", ascending=False, sort_remaining=False
    )
    cells = (
        wide.head(MOST_ROWS).rename_axis(["Cluster", "Samples"]).reset_index(allow_duplicates=True)
    )
    return Table(title, caption, cells, source, folded=len(cells) > MOST_UNFOLDED)
