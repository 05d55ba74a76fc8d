"""The data of a study, as it was read."""

from collections.abc import Iterator

import pandas as pd

from reseed.report import display
from reseed.report.blocks import Block, Evidence, Table, Text


def what_was_read(evidence: Evidence) -> Iterator[Block]:
    study = evidence.study
    yield Text(display.describe(study.data))
    if study.left_out:
        yield Text([display.LEFT_OUT, *study.left_out])
    sizes, classes = study.data.class_sizes, display.shown_classes(study)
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
