"""Do the differences hold, were the seeds enough, and did their choice matter?"""

from collections import defaultdict
from itertools import combinations

import numpy as np
import pandas as pd

from reseed.result.configuration import PAIRWISE, Configuration
from reseed.result.estimate import Estimate
from reseed.result.study import StudyResult
from reseed.result.tables import IDENTITY, identify, joined, spread, with_columns

WITH_LABELS = ("rare_coverage", "label_nmi", "label_ari")
MOST_RIVALS = 40  # among which all pairs are compared; more are each compared with their leader
MOST_CONVERGING = 200  # runs; of more, not all pairs are known
SUBSETS = 300


@with_columns(
    "data score a b prototypes_a prototypes_b difference low high a_beats_b mann_whitney_u "
    "mann_whitney_p rank_biserial"
)
def comparisons(study: StudyResult) -> pd.DataFrame:
    """A row per pair of configurations and score, with `a` the one that scores higher.

    Pairs are those of equal capacity and, if they are not too many, all at default settings.
    """
    from scipy.stats import mannwhitneyu  # slow to import

    plain = [c for c in study.configurations if not c.variant] or study.configurations
    rows = []
    for score in PAIRWISE + (WITH_LABELS if study.labelled else ()):
        values = {c: _values(study, c, score) for c in study.configurations if c.pairs.n_runs}
        ranked = [c for c in values if len(values[c])]
        ranked.sort(key=lambda c: -c.estimates[score].value)
        rivals: dict[object, list[Configuration]] = defaultdict(list)
        for c in ranked:
            rivals[c.prototypes, c.identity.subsampling].append(c)
        rivals["plain"] = [c for c in ranked if c in plain] if len(plain) <= MOST_RIVALS else []
        pairs = {
            (a, b)
            for own in rivals.values()
            for a, b in combinations(own, 2)
            if len(own) <= MOST_RIVALS or a is own[0]
        }
        for a, b in filter(pairs.__contains__, combinations(ranked, 2)):
            u, p = mannwhitneyu(values[a], values[b], method="asymptotic")
            difference = a.estimates[score] - b.estimates[score]
            rows.append(
                {"data": study.title, "score": score, "a": a.title, "b": b.title}
                | {"prototypes_a": a.prototypes, "prototypes_b": b.prototypes}
                | _with_interval(difference)
                | {"a_beats_b": a.estimates[score].beats(b.estimates[score])}
                | {"mann_whitney_u": u, "mann_whitney_p": p}
                | {"rank_biserial": 2 * u / (len(values[a]) * len(values[b])) - 1}
            )
    return pd.DataFrame(rows)


def _values(study: StudyResult, c: Configuration, score: str) -> np.ndarray:
    if score != "rare_coverage":
        return c.scores(score)
    return np.nan_to_num(c.recovery.capture * c.recovery.purity)[:, study.rare].mean(axis=1)


def _with_interval(difference: Estimate) -> dict[str, float]:
    low, high = difference.interval
    return {"difference": difference.value, "low": low, "high": high}


@with_columns(f"{IDENTITY} seeds mean:nmi nmi_error mean:ari ari_error")
def convergence(study: StudyResult) -> pd.DataFrame:
    """How the mean pairwise scores vary over random subsets of the runs, by their size.

    Subsets overlap more as they grow, so `_std` reaches zero whatever the data. `_error`
    corrects for that, and is what a new set of so many seeds would show.
    """
    frames = []
    for c in (c for c in study.configurations if 2 < c.pairs.n_runs <= MOST_CONVERGING):
        n_runs = c.pairs.n_runs
        sizes = np.unique(np.linspace(2, n_runs, 30).round().astype(int))
        ranks = np.random.default_rng(0).random((SUBSETS, n_runs)).argsort(axis=1)
        chosen, columns = 1.0 * (ranks < sizes[:, None, None]).reshape(-1, n_runs), {"seeds": sizes}
        for score in PAIRWISE:
            means = c.pairs.mean(score, chosen).reshape(len(sizes), SUBSETS)
            deviation = means.std(axis=1, ddof=1)
            error = deviation[:-1] / np.sqrt(1 - sizes[:-1] / n_runs)
            last = error[-1] * np.sqrt(sizes[-2] / n_runs)  # continued as 1 / sqrt(size)
            columns |= {f"{score}_mean": means.mean(axis=1), f"{score}_std": deviation}
            columns[f"{score}_error"] = np.append(error, last)
        frames.append(pd.DataFrame(identify(study, c) | columns))
    return joined(frames)


@with_columns(f"{IDENTITY} configuration score mean:block mean:scattered difference low high")
def seed_blocks(study: StudyResult) -> pd.DataFrame:
    """A row per score of each configuration that was repeated on scattered seeds."""
    blocks = {c.title: c for c in study.configurations}
    rows = []
    for scattered in study.scattered:
        if block := blocks.get(scattered.title):
            for score in PAIRWISE:
                difference = scattered.estimates[score] - block.estimates[score]
                rows.append(
                    identify(study, block)
                    | {"configuration": block.title, "score": score}
                    | spread("block", block.scores(score))
                    | spread("scattered", scattered.scores(score))
                    | _with_interval(difference)
                )
    return pd.DataFrame(rows)
