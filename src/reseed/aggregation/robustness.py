"""Do the differences hold, were the seeds enough, and did their choice matter?"""

from itertools import combinations

import numpy as np
import pandas as pd
from scipy.stats import mannwhitneyu

from reseed.aggregation.resampling import mean_over_pairs, mean_score
from reseed.aggregation.study import Study
from reseed.aggregation.tables import identify, spread

PAIRWISE = ("nmi", "ari")
MAX_FREELY_COMPARED = 40
SUBSETS = 300


def comparisons(study: Study) -> pd.DataFrame:
    """A row per pair of configurations and score, with `a` the one that scores higher.

    Pairs are those of equal capacity and, if they are not too many, all at default settings.
    """
    plain = [c for c in study.configurations if not c.variant]
    free = set(plain if len(plain) <= MAX_FREELY_COMPARED else [])
    rows = []
    for score in PAIRWISE + (("label_nmi", "label_ari") if study.rare else ()):
        means = {c: mean_score(c, score) for c in study.configurations if len(c.scores(score))}
        for a, b in combinations(sorted(means, key=lambda c: -means[c].value), 2):
            if a.prototypes == b.prototypes or {a, b} <= free:
                first, second = a.scores(score), b.scores(score)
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


def convergence(study: Study) -> pd.DataFrame:
    """How the mean pairwise scores vary over random subsets of the runs, by their size.

    Subsets overlap more as they grow, so `_std` reaches zero whatever the data. `_error`
    corrects for that, and is what a new set of so many seeds would show.
    """
    rows = []
    for c in study.configurations:
        n_runs = int(c.sound.sum())
        ranks = np.random.default_rng(0).random((SUBSETS, n_runs)).argsort(axis=1)
        for size in np.unique(np.linspace(2, n_runs, 30).round()) if n_runs > 2 else []:
            row = identify(study, c) | {"seeds": int(size)}
            for score in PAIRWISE:
                means = mean_over_pairs(getattr(c.pairs, score), 1.0 * (ranks < size))
                row |= spread(score, means)
                unseen = 1 - size / n_runs
                row[f"{score}_error"] = row[f"{score}_std"] / np.sqrt(unseen or np.nan)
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
                    | {"score": score}
                    | spread("block", block.scores(score))
                    | spread("scattered", scattered.scores(score))
                    | {"difference": difference.value}
                    | dict(zip(("low", "high"), difference.interval, strict=True))
                )
    return pd.DataFrame(rows)
