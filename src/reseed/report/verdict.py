"""The study's one clustering, in plain sentences."""

from collections.abc import Iterable, Iterator

import numpy as np

from reseed import metrics
from reseed.report.display import MOST_LISTED, class_names, cluster_list, listing
from reseed.result import Configuration, StudyResult, confounding
from reseed.result.answer import Answer, Basis, Verdict
from reseed.result.study import RECOVERED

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
    Basis.AGREED: "This is {}. Several methods find this number of clusters by themselves.",
    Basis.MOST_REPRODUCIBLE: "This is {}, the best of these runs. Try method=auto as well.",
}


def headline(answer: Answer) -> str:
    return HEADLINES[answer.verdict].format(f"{answer.n_clusters:,}")


def reasons(study: StudyResult, answer: Answer) -> Iterator[str]:
    c = answer.configuration
    if answer.verdict is Verdict.NO_CLUSTERS:
        yield f"{c.title} finds no part that keeps coming back and lies apart from the rest."
        alike = np.concatenate([own.degenerate for own in study.configurations if own.whole is c])
        if others := np.count_nonzero(~alike):
            yield f"That is in doubt: {others} of its {len(alike)} runs found clusters."
    else:
        yield ORIGINS[answer.basis].format(c.title)
        sizes = [f"{size:,}" for size in sorted(answer.sizes[answer.sizes > 0], reverse=True)]
        if len(sizes) > MOST_LISTED:
            yield f"Their sizes fall from {', '.join(sizes[:5])} to {sizes[-1]}."
        else:
            yield f"Their sizes are {listing(sizes, MOST_LISTED)}."
        yield from _stability(answer)
        if lost := lost_classes(c, study.data.by_size):
            yield f"Of the labelled classes, it loses {class_names(study, lost, MOST_LISTED)}."
    rare = {group.cluster for group in study.groups if group.configuration is c}
    flagged = {flag.cluster for flag in confounding.flags(study.data, c.partition)}
    if sound := sorted(rare - flagged):
        yield f"Rare and stable: {cluster_list(c, sound)}."
    if doubtful := sorted(rare & flagged):
        yield f"Rare, but flagged for a covariate: {cluster_list(c, doubtful)}."
    if more := [str(group.number) for group in study.groups if group.configuration is not c]:
        yield f"From other configurations: rare group{'s' * (len(more) > 1)} {listing(more)}."
    yield from _other_counts(study, answer)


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
            f"Not stable: {cluster_list(c, loose)}."
        )
    if c.trust and (without := c.trust.degenerate).any():
        say = ", and were left out of that test" * (c.trust.n_judges < len(without))
        yield f"{without.sum()} of {len(without)} runs found no clusters at all{say}."


def _other_counts(study: StudyResult, answer: Answer) -> Iterator[str]:
    """How the study's other ways to a number of clusters stand to the answer."""
    found, finder = study.subtypes, study.count_estimator
    if found and not (found.best or found.why_untested) and answer.basis is Basis.FOUND:
        yield from ["The test for subtypes does not confirm them."] * (answer.n_clusters > 1)
    for c in (finder, found.best.configuration.whole if found and found.best else None):
        if c and c is not answer.configuration:
            other = Answer(c, Basis.FOUND if c is finder else Basis.BEATS_NULL)
            yield f'A second opinion, from {c.title}, is "{headline(other)}".'
            if min(answer.n_clusters, other.n_clusters) > 1:
                yield _nesting(answer, other)


def _nesting(answer: Answer, other: Answer) -> str:
    coarse, fine = sorted([answer, other], key=lambda own: own.n_clusters)
    _, child, shared = metrics.overlaps(
        coarse.configuration.partition, fine.configuration.partition
    ).T
    share = sum(shared[child == own].max() for own in np.unique(child)) / shared.sum()
    if coarse.n_clusters == fine.n_clusters:
        return f"The two agree on {share:.0%} of the samples."
    return (
        f"Joining the {fine.n_clusters} clusters into {coarse.n_clusters} makes the two agree on "
        f"{share:.0%} of the samples."
    )
