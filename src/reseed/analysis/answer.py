"""Which one clustering a study gives. Labels have no part in it."""

from collections import Counter

import numpy as np

from reseed.analysis.ranking import by_reproducibility
from reseed.result import Configuration, Scores
from reseed.result.answer import Answer, Basis, Verdict
from reseed.result.subtypes import Subtypes

NEAR_TRIVIAL = 0.9  # of the samples in one cluster, or in none: that always comes back


def choose(scores: Scores, subtypes: Subtypes | None) -> Answer | None:
    finder, best = scores.count_estimator, subtypes and subtypes.best
    found = Answer(finder, Basis.FOUND) if finder else None
    tested = Answer(best.configuration.whole, Basis.BEATS_NULL) if best else None
    # A tree without reliable clusters gives way to subtypes that have some.
    if found and found.tree and (_is_of_use(found) or not (tested and _is_of_use(tested))):
        return found
    if tested or found:
        return tested or found
    entrants = [c for c in scores.ranked if not _is_near_trivial(c)]
    if count := agreed_count(entrants):
        entrants = [c for c in entrants if c.whole.prototypes == count]
    ranking, alone = by_reproducibility(entrants), [c for c in entrants if c in scores.distinct]
    if not ranking and len(alone) != 1:
        return None
    basis = Basis.AGREED if count else Basis.MOST_REPRODUCIBLE
    if subtypes and not subtypes.why_untested:
        basis = Basis.NO_BETTER_THAN_NULL
    return Answer(ranking.leader.whole if ranking else alone[0], basis)


def agreed_count(configurations: list[Configuration]) -> int | None:
    """The number of clusters that most methods find by themselves, if at least two do."""
    found = {(c.method, c.whole.prototypes) for c in configurations if c.finds_its_count}
    votes = Counter(count for _, count in sorted(found)).most_common(1)
    return next((count for count, methods in votes if methods > 1), None)


def _is_of_use(answer: Answer) -> bool:
    return answer.verdict in (Verdict.RELIABLE, Verdict.PARTLY_RELIABLE)


def _is_near_trivial(c: Configuration) -> bool:
    sizes = np.bincount(c.partition[c.partition >= 0], minlength=1)
    return bool(sizes.sum() - sizes.max() < (1 - NEAR_TRIVIAL) * len(c.partition))
