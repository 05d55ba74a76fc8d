"""Consensus clustering, against a null."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from reseed.errors import without_folders
from reseed.report import display
from reseed.report.blocks import Block, Evidence, Heading, Picture, Table, Text
from reseed.report.figures import subtypes as figures
from reseed.report.subtypes import verdict
from reseed.result.study import LEAST_CLUSTER_SIZE
from reseed.result.subtypes import NULLS

NULL = (
    f"The null is {NULLS} random mixtures of the samples, which keep the mean and the covariance "
    "and have no subtypes. Each went through the same runs. Beating it shows that the cohort is "
    "not one Gaussian cloud. Batches, and samples of very unequal quality, can beat it too."
)


def consensus(evidence: Evidence) -> Iterator[Block]:
    study = evidence.study
    if not (found := study.subtypes):
        return
    is_tested = not found.why_untested
    yield Text([without_folders(" ".join(verdict(found))), *[NULL] * is_tested])
    first = found.best and found.best.configuration.series
    for name, levels in sorted(found.series.items(), key=lambda item: item[0] != first):
        shown = len(levels[0].samples)
        some = f"{shown} random " * (shown < len(study.data.ids))
        yield Heading(name)
        yield Picture(
            "Consensus matrices",
            f"How often each pair of {some}samples shares a cluster, over "
            f"{len(levels[0].votes):,} subsamples. Subtypes are solid squares on white. PAC is the "
            "share of the pairs that are ambiguous, with a consensus between 0.1 and 0.9."
            + " A star marks a k that beats the null."
            * any(own.beats_null for own in levels),
            partial(figures.matrices, levels, study, evidence.palette),
            f"consensus-{name}",
        )
        yield Picture(
            "CDF, delta area and PAC",
            "A clear k has a CDF that is flat in the middle, and a low PAC. PAC also falls by "
            "itself as k rises, and the delta area has an elbow in any data."
            + (
                " Dotted lines are the null's median, and the grey band holds 95% of the nulls. "
                "An open point below the band can be chance, since so many were tried, or else it "
                f"has a cluster of under {LEAST_CLUSTER_SIZE} samples."
            )
            * is_tested,
            partial(figures.curves, levels),
            f"consensus-curves-{name}",
        )
    yield Heading("All methods")
    yield _table(evidence.tables["subtypes"])


def _table(table: pd.DataFrame) -> Table:
    verdicts = {
        "best": table["best"],
        "beats the null": table["beats_null"],
        "untested": table["p"].isna(),
        "has a tiny cluster": table["smallest_cluster"] < LEAST_CLUSTER_SIZE,
    }
    cells = {
        "Configuration": table["configuration"],
        "Verdict": np.select(list(verdicts.values()), list(verdicts), "could be chance"),
        "PAC": table["pac"].map(display.number),
        "PAC of the null": table["null_pac"].map(display.number),
        "Stability": [display.number(value, 2) for value in table["stability"]],
        "p": table["p"].map(display.number),
    }
    caption = (
        "Stability is the logarithm of how many times lower the PAC is than the null's. p allows "
        "for all the rows of this table. A k cannot beat the null if most of its runs have a "
        f"cluster of under {LEAST_CLUSTER_SIZE} samples. The samples' clusters at each k are in "
        "subtype_samples.csv."
    )
    return Table("Each k against the null", caption, pd.DataFrame(cells), "subtypes", 2, True)
