"""All that was run on one data set. Runs on different data never meet in a study."""

from dataclasses import dataclass

import numpy as np

from reseed.aggregation.configuration import Configuration
from reseed.errors import ReseedError, did_you_mean
from reseed.tracking import DataRecord

RARE_CLASSES = 3
WELL_OCCUPIED = 0.95


@dataclass(eq=False)
class Study:
    title: str  # unique within a report
    data: DataRecord
    configurations: list[Configuration]
    scattered: list[Configuration]  # repeats on scattered seeds, for the seed-block check
    missing: list[str]  # sentences about runs that were planned and are not there
    left_out: list[str]
    named_rare: list[str] | None

    @property
    def class_sizes(self) -> np.ndarray:
        return self.data.class_sizes

    @property
    def by_size(self) -> list[int]:
        """The classes, largest first."""
        return np.argsort(-self.class_sizes, kind="stable").tolist()

    @property
    def rare(self) -> list[int]:
        """The classes to follow: those that the user named, or else the smallest."""
        named = [name for name in self.named_rare or [] if name in self.data.classes]
        smallest = (self.by_size[1:] or self.by_size)[-RARE_CLASSES:]  # the largest is never rare
        return [self.data.classes.index(name) for name in named] or smallest

    @property
    def maps(self) -> list[Configuration]:
        return [c for c in self.configurations if c.is_map]

    @property
    def shown_maps(self) -> list[Configuration]:
        """For each method, its largest map that leaves few nodes empty; else its fullest."""

        def merit(c: Configuration) -> tuple[float, int, bool]:
            return min(c.metric("occupancy").mean(), WELL_OCCUPIED), c.prototypes, not c.variant

        methods = dict.fromkeys(c.method for c in self.maps)
        return [max((c for c in self.maps if c.method == m), key=merit) for m in methods]


def require_classes(names: list[str] | None, data: list[DataRecord]) -> None:
    classes = list(dict.fromkeys(name for record in data for name in record.classes))
    for name in names or []:
        if not classes:
            raise ReseedError("rare= names classes, but the data has no labels. Set data.label.")
        if name not in classes:
            raise ReseedError(
                f"There is no class named {name!r}.{did_you_mean(name, classes)} "
                f"The classes are: {', '.join(classes)}."
            )
