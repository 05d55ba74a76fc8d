"""All that was run on one data set. Runs on different data never meet in a study."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby

import numpy as np

from reseed.aggregation.configuration import Configuration
from reseed.aggregation.groups import RareGroup, rare_groups
from reseed.errors import ReseedError, did_you_mean
from reseed.tracking import DataRecord, MarkerRecord

RARE_CLASSES = 3
WELL_OCCUPIED = 0.8
LEAST_CLUSTER_SIZE = 3
MOST_DRAWN = 60


@dataclass(eq=False)
class Study:
    title: str  # unique within a report
    data: DataRecord
    configurations: list[Configuration]
    scattered: list[Configuration]  # repeats on scattered seeds, for the seed-block check
    missing: list[str]  # sentences about runs that were planned and are not there
    left_out: list[str]
    named_rare: list[str] | None
    asked_for: list[Configuration] = field(default_factory=list)  # to be shown cluster by cluster
    markers: dict[str, MarkerRecord] = field(default_factory=dict)  # by what the groups are
    why_no_markers: str = ""
    unchecked: str = ""  # why the rare groups could not be held against the data

    @property
    def class_sizes(self) -> np.ndarray:
        return self.data.class_sizes

    @property
    def labelled(self) -> bool:
        return self.data.labels is not None

    @cached_property
    def ranked(self) -> list[Configuration]:
        """Those that may win: mostly not degenerate, and not mere lists of the samples."""
        sound = [c for c in self.configurations if c.sound.mean() > 0.5]
        most = len(self.data.ids) / LEAST_CLUSTER_SIZE
        return [c for c in sound if c.metric("clusters").mean() <= most] or sound

    @cached_property
    def distinct(self) -> list[Configuration]:
        """The ranked ones, without those that only resample another."""
        ranked = set(self.ranked)
        return [c for c in self.ranked if c.resamples not in ranked]

    @cached_property
    def drawn(self) -> list[Configuration]:
        """Those that figures and comparisons have room for: of too many, an even spread."""
        return _spread(self.configurations)

    @cached_property
    def rare_groups(self) -> list[RareGroup]:
        return rare_groups(_spread(self.distinct))

    @property
    def rare_group_of_samples(self) -> np.ndarray:
        """An index into `rare_groups`, or -1."""
        groups = np.full(len(self.data.ids), -1)
        for index, group in reversed([*enumerate(self.rare_groups)]):
            groups[group.samples] = index
        return groups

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
    def count_estimator(self) -> Configuration | None:
        """The configuration that estimates the number of clusters: the one that looked farthest."""
        curves = {c: c.representative.exhibits.get("gaps", ()) for c in self.configurations}
        best = max(curves, key=lambda c: (len(curves[c]), not c.resampling))
        return best if len(curves[best]) else None

    @property
    def timed(self) -> list[Configuration]:
        """All but the imported ones."""
        return [c for c in self.configurations if "fit_seconds" in c.runs[0].metrics]

    @property
    def maps(self) -> list[Configuration]:
        return [c for c in self.configurations if c.is_map]

    @property
    def shown_maps(self) -> list[Configuration]:
        """For each method, its largest map that leaves few nodes empty; else its fullest."""

        def merit(c: Configuration) -> tuple[float, int, bool]:
            return min(c.metric("occupancy").mean(), WELL_OCCUPIED), c.prototypes, not c.variant

        maps = [c for c in self.maps if not c.resamples]
        best = {(c.method, c.qualifier): c for c in sorted(maps, key=merit)}
        return [c for c in maps if c in best.values()]


def _spread(configurations: list[Configuration]) -> list[Configuration]:
    """As many of each method as can be, evenly over its settings."""
    methods = [list(own) for _, own in groupby(configurations, lambda c: c.method)]
    chosen: list[Configuration] = []
    for done, own in enumerate(sorted(methods, key=len)):
        count = min(len(own), (MOST_DRAWN - len(chosen)) // (len(methods) - done))
        chosen += [own[round(place)] for place in np.linspace(0, len(own) - 1, count)]
    return [c for c in configurations if c in chosen]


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
