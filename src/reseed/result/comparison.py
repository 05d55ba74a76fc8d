"""Two studies of the same samples: which is better for what, and how their clusters correspond."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from reseed import metrics
from reseed.errors import ReseedError
from reseed.frozen import Frozen
from reseed.records import are_numbered
from reseed.result import choosing, confounding
from reseed.result.configuration import Configuration
from reseed.result.estimate import MIN_RUNS, Estimate
from reseed.result.study import Purpose, StudyResult

NO_DRAWS = np.array([np.nan])


class Score(NamedTuple):
    """Higher is better."""

    purpose: str
    measure: str
    a: Estimate
    b: Estimate


@dataclass(frozen=True, eq=False, repr=False)
class Comparison(Frozen):
    """What `compare` returns, and what a report of two experiments opens with.

    Attributes
    ----------
    verdict : DataFrame
        A row for each purpose, with both scores, their difference and its 95% interval, and which
        study is `better`. That is empty unless the interval excludes zero.
    mapping : DataFrame
        A row for each pair of clusters of the two answers that share samples.
    ari : float
        The agreement of the two answers.

    Examples
    --------
    >>> reseed.compare("raw", "corrected").verdict  # doctest: +SKIP
    """

    names: tuple[str, str]
    studies: tuple[StudyResult, StudyResult]
    answers: tuple[Configuration, Configuration]
    rows: np.ndarray  # (2, n_shared): where each study has the samples that both have

    @classmethod
    def of(cls, names: tuple[str, str], a: StudyResult, b: StudyResult) -> "Comparison":
        if a.data.cohort != b.data.cohort and any(are_numbered(own.data.ids) for own in (a, b)):
            raise ReseedError(
                f"{names[0]} and {names[1]} have different data and no sample ids, so their rows "
                "cannot be matched. Give the samples ids."
            )
        if np.array_equal(a.data.ids, b.data.ids):
            rows = np.tile(np.arange(len(a.data.ids)), (2, 1))
        else:
            rows = np.stack(np.intersect1d(a.data.ids, b.data.ids, return_indices=True)[1:])
        if 2 * rows.shape[1] <= max(len(a.data.ids), len(b.data.ids)):
            raise ReseedError(
                f"{names[0]} and {names[1]} share only {rows.shape[1]:,} sample ids. A comparison "
                "takes two studies of the same samples."
            )
        answers = choosing.clustering(a, None), choosing.clustering(b, None)
        return cls(names, (a, b), answers, rows)

    def __repr__(self) -> str:
        return f"Comparison({self.names[0]!r}, {self.names[1]!r}, ari={self.ari:.2f})"

    @property
    def partitions(self) -> np.ndarray:
        return np.stack([c.partition[own] for c, own in zip(self.answers, self.rows, strict=True)])

    @property
    def ari(self) -> float:
        return float(metrics.agreement_of_pairs(self.partitions, np.array([[0, 1]])).ari[0])

    @property
    def verdict(self) -> pd.DataFrame:
        rows = []
        for purpose, measure, a, b in self._scores():
            low, high = (a - b).interval
            better = self.names[0] if a.beats(b) else self.names[1] if b.beats(a) else ""
            rows.append(
                [
                    *self.names,
                    purpose,
                    measure,
                    a.value,
                    b.value,
                    a.value - b.value,
                    low,
                    high,
                    better,
                ]
            )
        columns = "a b purpose measure score_a score_b difference low high better"
        return pd.DataFrame(rows, columns=columns.split())

    @property
    def mapping(self) -> pd.DataFrame:
        first, second = self.partitions
        a, b, shared = metrics.overlaps(first, second).T
        size_a, size_b = np.bincount(first[first >= 0])[a], np.bincount(second[second >= 0])[b]
        columns = {"a": self.names[0], "b": self.names[1]}
        columns |= {
            "cluster_a": self.answers[0].cluster_names[a],
            "cluster_b": self.answers[1].cluster_names[b],
        }
        columns |= {"samples": shared, "share_of_a": shared / size_a, "share_of_b": shared / size_b}
        table = pd.DataFrame(columns | {"jaccard": shared / (size_a + size_b - shared)})
        return table.iloc[np.lexsort((-shared, a))].reset_index(drop=True)

    def _repr_html_(self) -> str:
        return self.verdict.to_html(index=False)

    def _scores(self) -> Iterator[Score]:
        a, b = self._tested_alike()
        test = f" with {a.identity.subsampling}" * bool(a.identity.subsampling)
        if len(a.pairs.runs) and len(b.pairs.runs):
            yield Score(
                "Reproducibility", f"ARI between runs{test}", a.estimates["ari"], b.estimates["ari"]
            )
        if self._have_the_same_labels():
            scores = (own.estimates["label_ari"] for own in (a, b))
            yield Score("Matching the labels", f"ARI with the labels{test}", *scores)
            rare = [{own.data.classes[index] for index in own.rare} for own in self.studies]
            if rare[0] == rare[1]:
                yield Score(
                    "Rare classes",
                    f"Held-out coverage{test}",
                    a.estimates["rare_held_out"],
                    b.estimates["rare_held_out"],
                )
                best = [own.rankings.get(Purpose.RARE) for own in self.studies]
                if best[0] and best[1] and {own.leader for own in best if own} - {*self.answers}:
                    measure = "Held-out coverage by the best configuration of each"
                    yield Score("Rare classes at best", measure, best[0].estimate, best[1].estimate)
        if all(study.data.covariates for study in self.studies):
            shares = map(_share_unflagged, self.studies, self.answers)
            yield Score("Covariates", "Share of the samples in unflagged clusters", *shares)

    def _tested_alike(self) -> tuple[Configuration, Configuration]:
        """The two answers' runs under one test, which is the one that both have most runs of."""
        first, second = (
            {c.identity.subsampling: c for c in study.configurations if c.whole is answer.whole}
            for study, answer in zip(self.studies, self.answers, strict=True)
        )
        shared = [(first[test], second[test]) for test in sorted(first.keys() & second.keys())]
        return max(
            shared,
            key=lambda pair: (
                min(MIN_RUNS, *(len(c.runs) for c in pair)),
                pair[0].identity.subsampling,
            ),
            default=self.answers,
        )

    def _have_the_same_labels(self) -> bool:
        named = [
            np.array([*study.data.classes, ""])[study.data.labels[rows]]
            for study, rows in zip(self.studies, self.rows, strict=True)
            if study.data.labels is not None
        ]
        return len(named) == 2 and np.array_equal(*named)


def _share_unflagged(study: StudyResult, c: Configuration) -> Estimate:
    flagged = [flag.cluster for flag in confounding.flags(study.data, c.partition)]
    return Estimate(float(1 - np.isin(c.partition, flagged).mean()), NO_DRAWS)
