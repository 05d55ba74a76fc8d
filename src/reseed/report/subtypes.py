"""In plain sentences, which number of subtypes beats the null."""

import numpy as np

from reseed.report.display import listing
from reseed.result.configuration import STABLE
from reseed.result.subtypes import Subtypes

QUESTION = "Subtypes"
NULL = "data with the same covariance and no subtypes"


def verdict(found: Subtypes) -> list[str]:
    """The first sentence can stand alone."""
    if found.why_untested:
        return ["No k could be held against the null.", found.why_untested]
    if not (best := found.best):
        most = max(level.k for level in found.levels)
        return [f"No k from 2 to {most} beats the null.", f"None is clearer than in {NULL}."]
    c = best.configuration
    assert best.null
    assert c.trust
    loose = best.k - np.count_nonzero(c.trust.jaccard >= STABLE)
    doubt = f", but {loose} of its clusters {'is' if loose == 1 else 'are'} not stable"
    sizes = [f"{size:,}" for size in sorted(c.trust.sizes, reverse=True)]
    sentences = [
        f"k = {best.k} beats the null best{doubt if loose else ''}.",
        f"That is {c.title}, with clusters of {listing(sizes, len(sizes))} samples.",
        f"It leaves {best.observed.pac:.0%} of the pairs of samples ambiguous, against "
        f"{np.median(best.null.pac):.0%} in {NULL} (p = {best.p:g}).",
    ]
    if others := sorted({level.k for level in found.levels if level.beats_null} - {best.k}):
        sentences.append(
            f"The null is also beaten at k = {listing(map(str, others), len(others))}, as it "
            "often is where real subtypes are merged or cut up."
        )
    return sentences
