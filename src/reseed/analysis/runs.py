"""What an analysis is given."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Protocol

import numpy as np

from reseed.errors import ReseedError
from reseed.outputs import Output
from reseed.records import DataRecord, StoredRun, SweepRecord


class Matrices(Protocol):
    @property
    def X(self) -> np.ndarray: ...

    @property
    def measured(self) -> np.ndarray: ...

    @property
    def measured_features(self) -> np.ndarray: ...


class Refitter(Protocol):
    """Fits stored runs again on other matrices."""

    def can_refit(self, run: StoredRun) -> bool: ...

    def refit(
        self, runs: Sequence[StoredRun], matrices: Iterable[np.ndarray], count: int, title: str
    ) -> Iterator[np.ndarray]: ...


class Unmeasurable(ReseedError):
    """The matrix cannot be had, or measuring it failed."""


Measured = list[dict[str, Any]]
# `measure(key, data, compute)` gives what was stored under the key, or else computes and stores it.
Measure = Callable[[str, DataRecord, Callable[[Matrices], Measured]], Measured]
Valleys = Callable[[np.ndarray], list[int]]  # from a partition to its clusters that lie apart


@dataclass(frozen=True)
class Source:
    """An experiment's runs, or one of its sweeps'. Their arrays are read when they are needed."""

    name: str
    sweep: str | None
    plans: Sequence[SweepRecord]
    runs: Sequence[StoredRun]
    assignments: Callable[[StoredRun], np.ndarray | None]  # None if they are lost
    outputs: Callable[[StoredRun], tuple[Output, ...]]


@dataclass(frozen=True)
class Runs:
    """All the runs on one cohort."""

    title: str
    data: DataRecord  # whose labels score them
    representations: Mapping[str, DataRecord]
    sources: Sequence[Source]
    measure: Measure
    valleys: Callable[[np.ndarray], Valleys]  # of a matrix
    earlier: Sequence[str] = ()
    selector: str = ""
    is_current: bool = True
    refitter: Refitter | None = None


@dataclass(frozen=True)
class Options:
    rare: Sequence[str] = ()  # the classes to follow; by default the smallest
    configs: Sequence[str] = ()  # those to describe; by default the recommended ones
    markers: bool = True
    unknown_classes: Sequence[str] = ()  # those of `rare` that the labels no longer have


def dates(times: Sequence[float]) -> list[str]:
    """In local time, to the second, or finer if that does not tell them apart."""
    for precision in ("seconds", "milliseconds"):
        found = [datetime.fromtimestamp(time).isoformat(timespec=precision) for time in times]
        if len(set(found)) == len(set(times)):
            break
    return found
