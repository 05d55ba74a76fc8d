"""The study's one clustering, in plain sentences."""

from collections.abc import Iterable, Iterator

import numpy as np

from reseed.report.display import class_names, listing
from reseed.result import Configuration, StudyResult
from reseed.result.answer import Answer, Basis, Verdict
from reseed.result.study import RECOVERED

MOST_LISTED = 16
HEADLINES = {
    Verdict.NO_CLUSTERS: "No clusters: the samples form one group",
    Verdict.RELIABLE: "{} clusters, which are reliable on the whole",
    Verdict.PARTLY_RELIABLE: "{} clusters, of which only some are reliable",
    Verdict.UNRELIABLE: "Nothing here is reliable: the best guess has {} clusters",
    Verdict.UNTESTED: "{} clusters, which are untested",
}
ORIGINS = {
    Basis.FOUND: "This is {}.",
    Basis.BEATS_NULL: "This is {}, which beats the null best.",
    Basis.NO_BETTER_THAN_NULL: "This is {}, which is no clearer than the null.",
    Basis.MOST_REPRODUCIBLE: "This is {}, the best of these runs. Try method=auto as well.",
}


def headline(answer: Answer) -> str:
    return HEADLINES[answer.verdict].format(f"{answer.n_clusters:,}")


def reasons(study: StudyResult, answer: Answer) -> Iterator[str]:
    c = answer.configuration
    if answer.verdict is Verdict.NO_CLUSTERS:
        yield f"{c.title} finds no part that keeps coming back and lies apart from the rest."
        if others := np.count_nonzero(~c.degenerate):
            yield f"That is in doubt: {others} of its {len(c.runs)} seeds found clusters."
        return
    yield ORIGINS[answer.basis].format(c.title)
    sizes = answer.sizes[answer.sizes > 0]
    yield f"Their sizes are {listing((f'{size:,}' for size in sizes), MOST_LISTED)}."
    yield from _stability(answer)
    if rare := [group.cluster for group in study.groups if group.configuration is c]:
        yield f"Rare and stable: {_clusters(c, sorted(rare))}."
    if lost := lost_classes(c, study.data.by_size):
        yield f"Of the labelled classes, it loses {class_names(study, lost)}."


def lost_classes(c: Configuration, classes: Iterable[int]) -> list[int]:
    return [index for index in classes if c.recovery.coverage[index] < RECOVERED]


def _stability(answer: Answer) -> Iterator[str]:
    c, stable = answer.configuration, answer.are_stable
    if answer.jaccards is None:
        yield "To test them, add 'seed=range(8)' subsample=1,0.8."
        return
    test = f"Against {c.trust.against}" if c.trust else "Over the fit's own subsamples"
    if not (loose := np.flatnonzero(~stable & (answer.sizes > 0)).tolist()):
        yield f"{test}, all are stable."
    elif not stable.any():
        yield f"{test}, none is stable."
    else:
        yield (
            f"{test}, {answer.share_in_stable:.0%} of the samples are in stable clusters. "
            f"Not stable: {_clusters(c, loose)}."
        )


def _clusters(c: Configuration, clusters: list[int]) -> str:
    return f"cluster{'s' * (len(clusters) > 1)} {listing(c.cluster_names[clusters], MOST_LISTED)}"
