"""All that was found about one cohort. Runs on different cohorts never meet in a study."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd

from reseed.frozen import Frozen
from reseed.python_wording import for_python
from reseed.records import DataRecord
from reseed.result.answer import Answer
from reseed.result.configuration import Configuration
from reseed.result.estimate import Estimate
from reseed.result.subtypes import Subtypes

if TYPE_CHECKING:
    from matplotlib.figure import Figure

LEAST_CLUSTER_SIZE = 3  # on average, for a configuration to be ranked
RECOVERED = 0.5  # the effective coverage from which a class counts as recovered


class Purpose(StrEnum):
    """What a configuration can be recommended for, by the word that `config=` takes."""

    ANSWER = "answer"
    REPRODUCIBLE = "reproducible"
    RARE = "rare"
    MAP = "map"
    COUNT = "count"


@dataclass(frozen=True, eq=False)
class Ranking(Frozen):
    """Which configuration leads in a measure, and whether the runs bear that out."""

    leader: Configuration
    estimate: Estimate
    beaten: Sequence[Configuration]
    rivals: Sequence[Configuration]  # within the seeds' noise of the leader
    untested: Sequence[Configuration]  # they or the leader have too few runs to tell


@dataclass(frozen=True, eq=False)
class RareGroup(Frozen):
    configuration: Configuration  # the answer's, or else the one in which it is most stable
    cluster: int
    jaccard: float
    samples: np.ndarray
    found_by: Sequence[Configuration]  # those whose typical run has nearly the same cluster
    number: int = 0  # its cluster's in the answer, or else one that no cluster of the answer has

    @property
    def holders(self) -> list[Configuration]:
        return list(dict.fromkeys([self.configuration, *self.found_by]))


@dataclass(frozen=True, eq=False)
class Markers(Frozen):
    of: Literal["Candidate rare groups", "Territories", "Clusters"]
    configuration: Configuration | None
    groups: Sequence[Mapping[str, Any]]  # each one's name, size, markers, panel and accuracy

    @property
    def title(self) -> str:
        return f"{self.of} of {self.configuration.title}" if self.configuration else self.of


@dataclass(frozen=True, eq=False)
class Unfinished(Frozen):
    sweep: str
    command: str
    planned: int
    lacking: Mapping[str, int]  # runs, by their configuration


@dataclass(frozen=True, eq=False, repr=False)
class Scores(Frozen):
    """Each configuration, scored by itself."""

    title: str  # unique within a report
    data: DataRecord  # as it was last read: the ids and the labels
    rare: np.ndarray  # the classes to follow
    configurations: Sequence[Configuration]
    scattered: Sequence[Configuration]  # repeats on scattered seeds, for the seed-block check
    alternatives: Sequence[Configuration]  # repeats under preprocessing that reseed chose to try
    ranked: Sequence[Configuration]  # those that may win: not degenerate, nor mere lists of samples
    distinct: Sequence[Configuration]  # the same without those that only subsample another
    count_estimator: Configuration | None  # one with a tree, or else the one that looked farthest

    @property
    def labelled(self) -> bool:
        return self.data.labels is not None


@dataclass(frozen=True, eq=False, repr=False)
class StudyResult(Scores):
    """The result of a study: what `run_study` and `load` return, and all that its report shows.

    It cannot be changed, and it can be pickled. Each table is a new DataFrame, with the same
    columns whatever the data. In a notebook, the result shows its answer.

    Attributes
    ----------
    clusters : DataFrame
        A row for each sample, with its cluster in the recommended clustering.
    rare_groups, markers : DataFrame
        The small groups that keep coming back, and the features that mark groups and clusters.
    covariates, choices : DataFrame
        Each cluster against each covariate, and under each other preprocessing.
    recommendation, stability, coverage : DataFrame
        The report's tables of these names.
    report : Path or None
        The report's page, if one has been written.

    Examples
    --------
    >>> result = reseed.load("cohort")  # doctest: +SKIP
    >>> result.clusters["cluster"].value_counts()  # doctest: +SKIP
    >>> result.predict(new_samples)  # doctest: +SKIP
    """

    answer: Answer | None  # None if the runs are too few to choose among
    recommended: Mapping[Purpose, Configuration]
    rankings: Mapping[Purpose, Ranking]
    at_equal_capacity: Sequence[Mapping[str, Ranking]]  # by score, for each set of rivals
    groups: Sequence[RareGroup]
    focus: Sequence[Configuration]  # those whose clusters are described one by one
    marked: Sequence[Markers]
    why_unscreened: str  # empty unless the rare groups could not be screened
    why_unmarked: str
    unknown_classes: Sequence[str]  # once named by rare=, and since gone from the labels
    unfinished: Sequence[Unfinished]
    left_out: Sequence[str]  # settings that did not fit the data
    earlier: Sequence[str]  # the dates of other values that were read under the same name
    is_current: bool  # no later values have taken its name
    selector: str  # what `data=` takes to pick this study; empty if it needs none
    subtypes: Subtypes | None = None  # only if k = 2, 3, 4, ... were run on subsamples
    report: Path | None = None

    def __repr__(self) -> str:
        answers = (f"{purpose}={c.title!r}" for purpose, c in self.recommended.items())
        return f"StudyResult({', '.join([repr(self.title), *answers])})"

    @property
    def clusters(self) -> pd.DataFrame:
        return self.samples()

    @property
    def rare_groups(self) -> pd.DataFrame:
        return self.table("rare_groups")

    @property
    def markers(self) -> pd.DataFrame:
        return self.table("markers")

    @property
    def covariates(self) -> pd.DataFrame:
        return self.table("covariates")

    @property
    def choices(self) -> pd.DataFrame:
        return self.table("choices")

    @property
    def recommendation(self) -> pd.DataFrame:
        return self.table("recommendation")

    @property
    def stability(self) -> pd.DataFrame:
        return self.table("stability")

    @property
    def coverage(self) -> pd.DataFrame:
        return self.table("coverage")

    # As pandas does for `DataFrame.plot`, these import the layers above only when they are called.

    @for_python
    def samples(self, config: str | None = None) -> pd.DataFrame:
        """A row for each sample, with the columns that `export` writes.

        Parameters
        ----------
        config
            A title such as `"kmeans k=7"`, or a recommendation: `"answer"` (the default),
            `"reproducible"`, `"rare"`, `"map"` or `"count"`.
        """
        from reseed.result import choosing, cluster_tables

        return cluster_tables.samples(self, choosing.clustering(self, config))

    def table(self, name: str) -> pd.DataFrame:
        """One of the report's tables.

        Parameters
        ----------
        name
            That of its CSV file, such as `"trust"` or `"comparisons"`.
        """
        from reseed.report.notebook import table

        return table(self, name)

    def plot(self, figure: str | None = None) -> "Figure":
        """One of the report's figures, as a Matplotlib figure.

        Parameters
        ----------
        figure
            The name of its file, such as `"stability"` or `"coverage-heat-map"`. By default it
            is the one that shows how far the recommended clusters can be trusted.
        """
        from reseed.report.notebook import plot

        return plot(self, figure)

    def predict(self, X: Any, config: str | None = None, **options: Any) -> pd.DataFrame:
        """Place new samples in the clusters, as `reseed.predict` does with an exported model.

        Parameters
        ----------
        X
            A DataFrame, an AnnData object, a sparse matrix, an array or a file, as raw as the
            study's data was.
        config
            Which clustering, as for `samples`.
        options
            Those of `reseed.predict`, such as `fill=True`; and `data_path`, as for `export`.
        """
        from reseed.models.predicting import predict_from_result

        return predict_from_result(self, X, config, **options)

    def _repr_html_(self) -> str:
        from reseed.report.notebook import html

        return html(self)
