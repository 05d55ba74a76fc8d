"""What is stored. A change here that older readers would misread needs a new FORMAT."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from reseed.frozen import Frozen
from reseed.outputs import Output

FORMAT = 2
RECIPE_TAG = "reseed.recipe"
TOTAL_COUNTS, MISSING_SHARE = "total counts", "share of missing values"  # covariates of any data


@dataclass(frozen=True)
class RunIdentity:
    """Which fit a run is. Labels have no part in it."""

    key: str  # a hash of all that decides the result
    setup: str  # the same without the seed: runs that share it are replicates
    representation: str  # the cohort and its preprocessing
    method: str
    config: str  # the settings, for reading
    seed: int | None  # None if the method takes none
    scattered: bool  # whether the seed was drawn for the seed-block check
    subsampling: str = ""  # the end of `config`, such as subsample=0.8, if it took part of the data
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
    outputs: tuple[Output, ...] = ()
    warnings: list[str] = field(default_factory=list)
    recipe: dict[str, Any] = field(default_factory=dict)
    error: str | None = None


@dataclass(frozen=True, eq=False)
class StoredRun(Frozen):
    """A finished run, without its arrays."""

    identity: RunIdentity
    run_id: str
    started: float
    params: Mapping[str, str]
    metrics: Mapping[str, float]
    tags: Mapping[str, str]
    artifact_uri: str

    @property
    def recipe(self) -> dict[str, Any]:
        """Its estimator's class and arguments, and its draw. Empty for an imported run."""
        return json.loads(self.tags.get(RECIPE_TAG, "{}"))

    @property
    def warnings(self) -> list[str]:
        return self.tags.get("warnings", "").splitlines()


class Covariate(NamedTuple):
    """Something that is known of the samples, and that no method sees."""

    name: str
    values: np.ndarray  # amounts, or places in `levels`; NaN where a sample has none
    levels: Sequence[str] = ()  # empty for an amount
    is_group: bool = False  # its levels are the units that subsamples and folds take whole

    @property
    def codes(self) -> np.ndarray:
        return np.nan_to_num(self.values, nan=-1).astype(np.int64)

    @property
    def units(self) -> np.ndarray:
        """As `codes`, but a sample with no level is a unit by itself."""
        codes = self.codes
        return np.where(codes < 0, len(self.levels) + np.cumsum(codes < 0) - 1, codes)


@dataclass(frozen=True, eq=False)
class DataRecord(Frozen):
    """A data set as one command read it: all that a report needs, so that its file may be gone."""

    fingerprint: str  # of the matrix, the names and the labels together
    representation: str  # the key of its runs
    cohort: str  # of names and raw values; empty in format 1, until a sweep has read them again
    name: str
    synthetic: bool
    preprocessing: Mapping[str, Any]
    notes: Sequence[str]
    classes: Sequence[str]
    ids: np.ndarray
    features: np.ndarray
    labels: np.ndarray | None = None
    source: Mapping[str, Any] = field(default_factory=dict)  # how to load the matrix again
    last_read: float = 0  # the time at which a sweep last did
    covariate_values: np.ndarray | None = None  # (n_covariates, n_samples)
    covariate_kinds: Sequence[Sequence[Any]] = ()  # each one's name, levels and `is_group`

    @property
    def covariates(self) -> list[Covariate]:
        return covariates_from(self.covariate_values, self.covariate_kinds)

    @property
    def batch(self) -> Covariate | None:
        """The covariate that the values are corrected for."""
        return next(
            (own for own in self.covariates if own.name == self.preprocessing.get("batch")), None
        )

    @property
    def group(self) -> Covariate | None:
        return next((own for own in self.covariates if own.is_group), None)

    @property
    def units(self) -> np.ndarray | None:
        """Each sample's mouse, donor or machine, if `data.group` names them."""
        return None if (group := self.group) is None else group.units

    @property
    def title(self) -> str:
        return f"{self.name} (synthetic)" if self.synthetic else self.name

    @property
    def class_sizes(self) -> np.ndarray:
        labels = np.zeros(0, int) if self.labels is None else self.labels
        return np.bincount(labels[labels >= 0])

    @property
    def by_size(self) -> list[int]:
        """The classes, largest first."""
        return np.argsort(-self.class_sizes, kind="stable").tolist()


@dataclass(frozen=True)
class Measurement:
    """What was measured on the matrix for some groups of samples, so that it is done only once."""

    groups: list[dict[str, Any]]


@dataclass(frozen=True)
class SweepRecord:
    """What one command set out to run on one data set, so that a report can say what is missing."""

    name: str
    command: str  # empty if it came from Python
    representation: str
    runs: dict[str, str]  # each run's key and configuration
    left_out: list[str]
    is_alternative: bool = False  # its runs only check the others under other preprocessing


def covariates_from(values: np.ndarray | None, kinds: Sequence[Sequence[Any]]) -> list[Covariate]:
    rows = () if values is None else values
    return [Covariate(name, own, *kind) for own, (name, *kind) in zip(rows, kinds, strict=True)]


def differing(own: Mapping[str, Any], others: Iterable[Mapping[str, Any]]) -> list[str]:
    """`key=value` for each setting that is not the same in all."""
    keys = (key for other in others for key in {**own, **other} if own.get(key) != other.get(key))
    return [f"{key}={as_typed(own.get(key))}" for key in sorted(set(keys))]


def as_typed(value: Any) -> str:
    """A setting's value as one word of a command."""
    if isinstance(value, list | tuple):
        return f"[{','.join(map(as_typed, value))}]"
    return json.dumps(value) if isinstance(value, bool | None) else str(value)


def numbered(count: int, prefix: str = "") -> np.ndarray:
    """Names for samples or features that have none, counting from 1."""
    return np.array([f"{prefix}{number}" for number in range(1, count + 1)], dtype=str)


def are_numbered(names: np.ndarray) -> bool:
    return np.array_equal(names, numbered(len(names)))
