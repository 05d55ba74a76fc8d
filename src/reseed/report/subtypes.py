"""In plain sentences, which number of subtypes beats the null."""

import numpy as np

from reseed.report.display import listing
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
    assert best.null
    sentences = [
        f"k = {best.k} beats the null best.",
        f"That is {best.configuration.title}. It leaves {best.observed.pac:.0%} of the pairs of "
        f"samples ambiguous, against {np.median(best.null.pac):.0%} in {NULL} (p = {best.p:g}).",
    ]
    if best.k == max(level.k for level in found.levels):
        sentences.append("No larger k was tried, so the data may have no clear number of subtypes.")
    if others := sorted({level.k for level in found.levels if level.beats_null} - {best.k}):
        sentences.append(
            f"The null is also beaten at k = {listing(map(str, others), len(others))}, as it "
            "often is where real subtypes are merged or cut up."
        )
    return sentences
