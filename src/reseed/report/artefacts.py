"""Whether the clusters are real, in plain sentences: covariates, batches and preprocessing."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from reseed import metrics
from reseed.metrics import STABLE
from reseed.records import MISSING_SHARE, TOTAL_COUNTS, Covariate
from reseed.report import verdict
from reseed.report.display import cluster_list, listing
from reseed.result import Configuration, StudyResult, choices, confounding
from reseed.result.answer import Answer
from reseed.result.choices import Choice
from reseed.result.confounding import Flag

COVARIATES, CHOICES = "Covariates", "Other preprocessing"
MOST_NAMED = 4


def checks(study: StudyResult, c: Configuration) -> dict[str, list[str]]:
    """For each check that could be made, its verdict and then the reasons."""
    found = {COVARIATES: [*_covariates(study, c)], CHOICES: [*_choices(study, c)]}
    return {question: sentences for question, sentences in found.items() if sentences}


def headline(study: StudyResult, answer: Answer) -> str:
    """Clusters that follow a covariate may be stable, but are not called reliable."""
    plain, flags = (
        verdict.headline(answer),
        confounding.flags(study.data, answer.configuration.partition),
    )
    if not (count := len({flag.cluster for flag in flags})):
        return plain
    names = listing(dict.fromkeys(_named(flag.covariate) for flag in flags), 3, "or")
    stable = plain.replace("are reliable", "are stable")
    return f"{stable}, but {count:,} follow{'s' * (count == 1)} {names}"


def _named(covariate: Covariate) -> str:
    is_own = covariate.name in (TOTAL_COUNTS, MISSING_SHARE)
    return f"the {covariate.name}" if is_own else f"'{covariate.name}'"


def _covariates(study: StudyResult, c: Configuration) -> Iterator[str]:
    data, flags = study.data, confounding.flags(study.data, c.partition)
    if not data.covariates:
        return
    if clusters := {flag.cluster for flag in flags}:
        count = metrics.count_clusters(c.partition)
        yield f"{len(clusters):,} of the {count:,} clusters may be artefacts"
    else:
        yield f"No cluster follows {listing(map(_named, data.covariates), 6, 'or')}"
    by_covariate = defaultdict(list)
    for flag in flags:
        by_covariate[flag.covariate.name].append(flag)
    for own in by_covariate.values():
        yield _flagged(c, own)
    yield from _correction(study, c, flags)
    for covariate in confounding.confounded_with_labels(data):
        yield (
            f"The labels and {_named(covariate)} cannot be told apart: nearly every value of it "
            "has one class. A correction for it also removes what parts the classes."
        )
    if (group := data.group) and study.groups:
        yield _spans(study, group)


def _spans(study: StudyResult, group: Covariate) -> str:
    spans = {rare.number: len(np.unique(group.units[rare.samples])) for rare in study.groups}
    every = f"the {len(group.levels):,} values of {_named(group)}"
    if len(spans) <= MOST_NAMED:
        return f"Of {every}, rare group {listing(f'{n} spans {spans[n]}' for n in sorted(spans))}."
    single = sum(count == 1 for count in spans.values())
    return (
        f"The {len(spans):,} rare groups each span {min(spans.values())} to {max(spans.values())} "
        f"of {every}, and {single:,} of them only one."
    )


def _flagged(c: Configuration, flags: list[Flag]) -> str:
    covariate, many = flags[0].covariate, len(flags) > 1
    subject = cluster_list(c, [flag.cluster for flag in flags]).replace("c", "C", 1)
    if covariate.levels:
        levels = listing(dict.fromkeys(f"'{flag.level}'" for flag in flags), MOST_NAMED, "or")
        verb = "are each" if many else "is"
        return f"{subject} {verb} nearly all one {_named(covariate)}: {levels}."
    if covariate.name == TOTAL_COUNTS:
        return f"{subject} may be merely the shallow samples, which have few counts."
    if covariate.name == MISSING_SHARE:
        return f"{subject} may be merely the samples with many missing values."
    ends = " or ".join(dict.fromkeys(flag.level for flag in flags))
    return f"{subject} {'have' if many else 'has'} the samples with {ends} {_named(covariate)}."


def _correction(study: StudyResult, c: Configuration, flags: list[Flag]) -> Iterator[str]:
    if not (batch := c.data.batch):
        named = [own.covariate for own in flags if own.covariate.levels]
        for covariate in [own for own in named if not own.is_group][:1]:
            name = _named(covariate)
            yield f"If {name} is technical, correct for it with data.batch={covariate.name}."
    elif before := choices.uncorrected(study, c):
        earlier = confounding.flags(c.data, before.partition)
        following = {own.cluster for own in earlier if own.covariate.name == batch.name}
        yield (
            f"The values are corrected for {_named(batch)}. Uncorrected, they give "
            f"{metrics.count_clusters(before.partition):,} clusters, of which {len(following):,} "
            f"follow it, and agree with these at ARI {choices.agreement(c, before):.2f}."
        )


def _choices(study: StudyResult, c: Configuration) -> Iterator[str]:
    if not (found := choices.choices_for(study, c)):
        return
    tried = f"the {len(found)} other choices" if len(found) > 1 else found[0].title
    if not c.has_clusters:
        others = [own.title for own in found if own.configuration.has_clusters]
        yield f"Clusters appear with {listing(others)}" if others else f"The same with {tried}"
        return
    least = choices.least_jaccards(found)
    lost, total = np.flatnonzero(least < STABLE).tolist(), np.count_nonzero(least >= 0)
    if not lost:
        yield f"All the clusters survive {tried}"
    else:
        left = int(total) - len(lost)
        yield f"{left:,} of the {total:,} clusters survive{'s' * (left == 1)} {tried}"
    yield _how_far(c, found)
    if lost and len(lost) < total:
        yield f"Surviving all: {cluster_list(c, np.flatnonzero(least >= STABLE).tolist())}."
    blamed: set[int] = set()
    for choice in sorted(found, key=lambda own: (len(own.changes), own.ari)):
        if new := set(np.flatnonzero(choice.jaccards < STABLE).tolist()) - blamed:
            yield _changed(c, choice, new)
            blamed |= new


def _how_far(c: Configuration, found: list[Choice]) -> str:
    if len(found) == 1:
        return f"The two clusterings agree at ARI {found[0].ari:.2f}."
    low, high = (f"{end(own.ari for own in found):.2f}" for end in (min, max))
    span = low if low == high else f"{low} to {high}"
    sentence = f"What they give agrees with this clustering at ARI {span}."
    effects = choices.effects(c, found)
    scores = list(effects.values())
    if len(scores) > 1 and scores[0] < scores[1] - 0.01:
        (first, lowest), *others = effects.items()
        rest = listing(f"{score:.2f} for {key}" for key, score in others)
        sentence += f" {first} matters most: changing it alone gives {lowest:.2f}, against {rest}."
    return sentence


def _changed(c: Configuration, choice: Choice, lost: set[int]) -> str:
    if not choice.configuration.has_clusters:
        return f"With {choice.title}, no clusters are found."
    joined = [own for own in choice.joined if lost.intersection(own)][:MOST_NAMED]
    events = [f"{cluster_list(c, own)} become one" for own in joined]
    split = [own for own in sorted(lost.difference(*joined)) if choice.parts[own] > 1][:MOST_NAMED]
    events += (f"{cluster_list(c, [own])} splits in {choice.parts[own]}" for own in split)
    if rest := sorted(lost.difference(*joined, split)):
        events.append(f"{cluster_list(c, rest)} {'are' if len(rest) > 1 else 'is'} cut another way")
    return f"With {choice.title}, {'; '.join(events)}."
