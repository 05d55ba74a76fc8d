"""Do the differences hold, were the seeds enough, and did their choice matter?"""

from itertools import combinations

import numpy as np
import pandas as pd
from scipy.stats import mannwhitneyu

from reseed.aggregation.configuration import Configuration
from reseed.aggregation.pairs import ALL_PAIRED
from reseed.aggregation.resampling import Estimate, mean_coverage, mean_score
from reseed.aggregation.study import Study
from reseed.aggregation.tables import identify, spread

PAIRWISE = ("nmi", "ari")
WITH_LABELS = ("rare_coverage", "label_nmi", "label_ari")
MAX_FREELY_COMPARED = 40
SUBSETS = 300


def comparisons(study: Study) -> pd.DataFrame:
    """A row per pair of configurations and score, with `a` the one that scores higher.

    Pairs are those of equal capacity and, if they are not too many, all at default settings.
    """
    plain = [c for c in study.drawn if not c.variant] or study.drawn
    free = set(plain if len(plain) <= MAX_FREELY_COMPARED else [])
    rows = []
    for score in PAIRWISE + (WITH_LABELS if study.labelled else ()):
        scored = {c: _values_and_mean(study, c, score) for c in study.drawn}
        means = {c: mean for c, (values, mean) in scored.items() if len(values) and c.sound.any()}
        for a, b in combinations(sorted(means, key=lambda c: -means[c].value), 2):
            alike = a.prototypes == b.prototypes and a.resampling == b.resampling
            if alike or {a, b} <= free:
                first, second = scored[a][0], scored[b][0]
                u, p = mannwhitneyu(first, second, method="asymptotic")
                difference = means[a] - means[b]
                rows.append(
                    {
                        "data": study.title,
                        "score": score,
                        "a": a.title,
                        "b": b.title,
                        "prototypes_a": a.prototypes,
                        "prototypes_b": b.prototypes,
                        "difference": difference.value,
                        "low": difference.interval[0],
                        "high": difference.interval[1],
                        "a_beats_b": means[a].beats(means[b]),
                        "mann_whitney_u": u,
                        "mann_whitney_p": p,
                        "rank_biserial": 2 * u / (len(first) * len(second)) - 1,
                    }
                )
    return pd.DataFrame(rows)


def _values_and_mean(study: Study, c: Configuration, score: str) -> tuple[np.ndarray, Estimate]:
    if score != "rare_coverage":
        return c.scores(score), mean_score(c, score)
    per_run = np.nan_to_num(c.capture * c.purity)[:, study.rare].mean(axis=1)
    return per_run, mean_coverage(c, study.rare)


def convergence(study: Study) -> pd.DataFrame:
    """How the mean pairwise scores vary over random subsets of the runs, by their size.

    Subsets overlap more as they grow, so `_std` reaches zero whatever the data. `_error`
    corrects for that, and is what a new set of so many seeds would show.
    """
    rows: list[dict] = []
    for c in (c for c in study.drawn if c.sound.sum() <= ALL_PAIRED):
        n_runs = int(c.sound.sum())
        ranks = np.random.default_rng(0).random((SUBSETS, n_runs)).argsort(axis=1)
        for size in np.unique(np.linspace(2, n_runs, 30).round()) if n_runs > 2 else []:
            row = identify(study, c) | {"seeds": int(size)}
            for score in PAIRWISE:
                means = c.pairs.mean(score, 1.0 * (ranks < size))
                row |= spread(score, means)
                unseen = 1 - size / n_runs
                row[f"{score}_error"] = row[f"{score}_std"] / np.sqrt(unseen or np.nan)
                if not unseen:  # the last step, continued as 1 / sqrt(size)
                    last = rows[-1]
                    row[f"{score}_error"] = last[f"{score}_error"] * np.sqrt(last["seeds"] / size)
            rows.append(row)
    return pd.DataFrame(rows)


def seed_blocks(study: Study) -> pd.DataFrame:
    """A row per score of each configuration that was repeated on scattered seeds."""
    blocks = {c.title: c for c in study.configurations}
    rows = []
    for scattered in study.scattered:
        if block := blocks.get(scattered.title):
            for score in PAIRWISE:
                difference = mean_score(scattered, score) - mean_score(block, score)
                rows.append(
                    identify(study, block)
                    | {"configuration": block.title, "score": score}
                    | spread("block", block.scores(score))
                    | spread("scattered", scattered.scores(score))
                    | {"difference": difference.value}
                    | dict(zip(("low", "high"), difference.interval, strict=True))
                )
    return pd.DataFrame(rows)
