"""Several studies side by side."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pandas as pd

from reseed.report import display
from reseed.report.blocks import Block, Picture, Table
from reseed.report.display import baselines
from reseed.report.figures import mapping
from reseed.result import Configuration, StudyResult
from reseed.result.comparison import Comparison
from reseed.result.tables import status


def correspondence(comparison: Comparison) -> Iterator[Block]:
    a, b = comparison.names
    yield Picture(
        "How the clusters correspond",
        f"The samples that each pair of clusters shares. Darker cells have more of {a}'s cluster. "
        "The numbers are in cluster_mapping.csv, and those above in verdict.csv.",
        partial(mapping.shared_samples, comparison),
        f"mapping-{a}-{b}",
    )


def side_by_side(studies: list[StudyResult]) -> Iterator[Block]:
    sizes = pd.DataFrame(
        {
            "Data": study.title,
            "Experiments": ", ".join(dict.fromkeys(c.experiment for c in study.configurations)),
            "Samples": f"{len(study.data.ids):,}",
            "Features": f"{len(study.data.features):,}",
            "Classes": f"{len(study.data.class_sizes):,}",
            "Runs": f"{sum(len(c.runs) for c in study.configurations):,}",
            "Finished": "no" if study.unfinished else "yes",
        }
        for study in studies
    )
    yield Table("Data sets", "Runs on different data are never paired.", sizes, "stability", 2)
    yield Table(
        "Pairwise ARI",
        "The mean agreement between seeds, within each data set, above its 95% interval.",
        _by_study(studies, lambda _, c: status(c) or display.estimate(c.estimates["ari"])),
        "stability",
    )
    labelled = [study for study in studies if study.labelled]
    yield Table(
        "Coverage of the rare classes",
        "The mean over each data set's own rare classes, above its 95% interval and baselines.",
        _by_study(labelled, _coverage),
        "coverage",
    )


def _coverage(study: StudyResult, c: Configuration) -> str:
    mean = display.estimate(c.estimates["rare_coverage"])
    return display.noted(mean, baselines(c, study.rare))


def _by_study(
    studies: list[StudyResult], cell: Callable[[StudyResult, Configuration], str]
) -> pd.DataFrame:
    columns = {
        study.title: {c.title: cell(study, c) + display.noise_note(c) for c in study.configurations}
        for study in studies
    }
    cells = pd.DataFrame(columns).replace(np.nan, "not run")
    return cells.reset_index(names="Configuration", allow_duplicates=True)
