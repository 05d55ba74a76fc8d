"""In plain sentences, which number of subtypes beats the null."""

import numpy as np

from reseed.report.display import listing
from reseed.result.subtypes import NULLS, Subtypes

QUESTION = "Subtypes"
AMBIGUOUS = 0.2  # the PAC from which the best k is no clear division


def verdict(found: Subtypes) -> list[str]:
    if found.why_untested:
        return [f"No k could be held against the null. {found.why_untested}"]
    null = "data that has the same covariance and no subtypes"
    if not (best := found.best):
        most = max(level.k for level in found.levels)
        return [f"No k from 2 to {most} beats the null: none is clearer than in {null}."]
    assert best.null
    c = best.configuration
    sizes = np.sort(np.bincount(c.partition[c.partition >= 0]))[::-1]
    sentences = [
        f"k = {best.k} beats the null best: it is clearer than in {null} "
        f"(p = {1 / (NULLS + 1):g}, the least that {NULLS} nulls can show).",
        f"That is {c.title}, with clusters of {listing((f'{n:,}' for n in sizes), len(sizes))} "
        f"samples. Of the pairs of samples, {best.observed.pac:.0%} are ambiguous, against "
        f"{np.median(best.null.pac):.0%} in the null.",
    ]
    if best.observed.pac >= AMBIGUOUS:
        sentences.append("So the cohort has structure, but these clusters have no firm borders.")
    if others := sorted({level.k for level in found.levels if level.beats_null} - {best.k}):
        sentences.append(
            f"The null is also beaten at k = {listing(map(str, others), len(others))}, as it "
            "often is where real subtypes are merged or cut up."
        )
    return sentences
