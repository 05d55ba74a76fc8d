"""What is stored. A change here that older readers would misread needs a new FORMAT."""

import json
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from reseed.errors import ReseedError

FORMAT = 1
RECIPE_TAG = "reseed.recipe"


def require_known_format(version: int | str) -> None:
    if int(version) > FORMAT:
        raise ReseedError(
            f"This store holds runs in format {version}, and this reseed reads formats up to "
            f"{FORMAT}. Upgrade reseed."
        )


@dataclass(frozen=True)
class RunIdentity:
    """Which fit a run is."""

    key: str  # a hash of all that decides the result
    setup: str  # the same without the seed: runs that share it are replicates
    fingerprint: str  # of the data
    method: str
    config: str  # the settings, for reading
    seed: int | None  # None if the method takes none
    scattered: bool  # whether the seed was drawn for the seed-block check
    resampling: str = ""  # the end of `config`, such as subsample=0.8, if it took part of the data
    whole_setup: str | None = None  # and then the `setup` that takes all of it

    @property
    def configuration(self) -> str:
        return f"{self.method} {self.config}".strip()

    @property
    def title(self) -> str:
        return self.configuration + ("" if self.seed is None else f" seed={self.seed}")


@dataclass
class RunResult:
    """What a job logs. If it has an error, the run is marked as failed."""

    started: float
    params: dict[str, Any]
    tags: dict[str, str]
    sweep: str
    metrics: dict[str, float] = field(default_factory=dict)
    curves: dict[str, np.ndarray] = field(default_factory=dict)  # a metric at each step
    assignments: np.ndarray | None = None
    exhibits: dict[str, np.ndarray] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    recipe: dict[str, Any] = field(default_factory=dict)
    error: str | None = None


@dataclass(frozen=True)
class StoredRun:
    """A finished run, without its arrays."""

    identity: RunIdentity
    run_id: str
    params: dict[str, str]
    metrics: dict[str, float]
    tags: dict[str, str]
    artifact_uri: str

    @property
    def recipe(self) -> dict[str, Any]:
        """Its estimator's class and arguments, and its draw. Empty for an imported run."""
        return json.loads(self.tags.get(RECIPE_TAG, "{}"))

    @property
    def warnings(self) -> list[str]:
        return self.tags.get("warnings", "").splitlines()


@dataclass(frozen=True)
class DataRecord:
    """All that a report needs to know of a data set, so that the file itself may be gone."""

    fingerprint: str
    name: str
    synthetic: bool
    preprocessing: dict[str, Any]
    notes: list[str]
    classes: list[str]
    ids: np.ndarray
    features: np.ndarray
    labels: np.ndarray | None = None
    source: dict[str, Any] = field(default_factory=dict)  # how to load the matrix again

    @property
    def title(self) -> str:
        return f"{self.name} (synthetic)" if self.synthetic else self.name

    @property
    def steps(self) -> str:
        """The preprocessing, for reading."""
        taken = {
            key: value for key, value in self.preprocessing.items() if value not in (None, False)
        }
        return ", ".join(f"{key}={str(value).lower()}" for key, value in taken.items()) or "none"

    @cached_property
    def class_sizes(self) -> np.ndarray:
        return (
            np.zeros(0, int) if self.labels is None else np.bincount(self.labels[self.labels >= 0])
        )


@dataclass(frozen=True)
class MarkerRecord:
    """The features that mark some groups of samples. It takes the data, so it is made only once."""

    groups: list[dict[str, Any]]


@dataclass(frozen=True)
class SweepRecord:
    """What one command set out to run on one data set, so that a report can say what is missing."""

    name: str
    command: str
    fingerprint: str
    runs: dict[str, str]  # each run's key and configuration
    left_out: list[str]
