"""What went into a study: its data and its time."""

from collections.abc import Iterator

import pandas as pd

from reseed.report import display
from reseed.report.blocks import Block, Evidence, Table, Text


def what_was_read(evidence: Evidence) -> Iterator[Block]:
    study = evidence.study
    yield Text(display.describe(study.data))
    if study.left_out:
        yield Text(["Left out, because they do not fit this data:", *study.left_out])
    sizes, classes = study.class_sizes, display.shown_classes(study)
    if len(classes) < len(sizes):
        yield Text(
            [
                f"This page shows {len(classes)} of the {len(sizes):,} classes: the rare ones and "
                "the largest. The CSV files have all."
            ]
        )
    cells = pd.DataFrame(
        {
            "Class": study.data.classes[index],
            "Followed as": "rare" if index in study.rare else "",
            "Mark in figures": evidence.palette.tags[study.data.classes[index]],
            "Samples": f"{sizes[index]:,}",
            "Share": f"{sizes[index] / sizes.sum():.1%}",
        }
        for index in classes
    )
    caption = "Largest first. To follow other classes as the rare ones: 'rare=[a,b]'."
    yield Table("Class sizes", caption, cells, "classes", text_columns=2, folded=len(cells) > 20)


def cost(evidence: Evidence) -> Iterator[Block]:
    table = evidence.tables["cost"]
    cells = display.titles(evidence.study.configurations)
    cells["Runs"] = table["runs"]
    cells["Seconds per run"] = display.mean_and_std(table, "seconds")
    cells["Median"] = table["seconds_median"].map(display.number)
    cells["Relative"] = table["relative"].map("{:,.1f}×".format)
    cells["All runs"] = table["total_seconds"].map("{:,.2f}".format)
    yield Table(
        "Cost per run",
        "Seconds to train and assign, as mean ± standard deviation; Relative compares the medians. "
        f"The geometry that all runs share took another {table['geometry_seconds'].sum():,.1f} s.",
        cells,
        "cost",
    )
