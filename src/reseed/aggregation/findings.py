"""What the tables say, in plain sentences."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from reseed.aggregation.configuration import Configuration
from reseed.aggregation.contest import Contest
from reseed.aggregation.resampling import mean_coverage, mean_score
from reseed.aggregation.study import LEAST_CLUSTER_SIZE, Study
from reseed.aggregation.wording import baselines, listing

RECOVERED = 0.5  # the effective coverage from which a class counts as recovered


class Finding(NamedTuple):
    question: str
    sentences: list[str]


def findings(study: Study) -> list[Finding]:
    found = [Finding("What changes least with the seed?", list(_reproducibility(study)))]
    if study.labelled:
        found.append(Finding("What recovers the rare classes?", list(_recovery(study))))
        found.append(Finding("Which classes does nothing recover?", list(_losses(study))))
    found.append(Finding("Which method leads at equal capacity?", list(_at_equal_capacity(study))))
    return [finding for finding in found if finding.sentences]


def _reproducibility(study: Study) -> Iterator[str]:
    by_ari = Contest.among(study.distinct, lambda c: mean_score(c, "ari"))
    by_nmi = Contest.among(study.distinct, lambda c: mean_score(c, "nmi"))
    if not (by_ari and by_nmi):
        yield "No configuration has two sound seeds to compare. Add seeds: 'seed=range(25)'."
        return
    yield f"{by_ari.leader.title} has the highest pairwise ARI, {by_ari.score}."
    yield from by_ari.verdict()
    if lost := [index for index in study.rare if by_ari.leader.coverage[index] < RECOVERED]:
        yield f"Of the rare classes, it does not recover {_classes(study, lost)}."
    if by_nmi.leader is not by_ari.leader:
        yield " ".join(
            [
                f"{by_nmi.leader.title} has the highest pairwise NMI, {by_nmi.score}, a score that "
                "rises by chance with the number of clusters.",
                *by_nmi.verdict(),
            ]
        )
    if fixed := dict.fromkeys(c.method for c in study.configurations if c.deterministic):
        yield f"Not ranked, because no seed changes the result: {listing(fixed)}."


def _recovery(study: Study) -> Iterator[str]:
    contest = Contest.among(study.distinct, lambda c: mean_coverage(c, study.rare))
    names = _classes(study, study.rare)
    if not contest or contest.estimate.value == 0:
        yield f"No ranked configuration gives {names} a cluster of its own."
        return
    yield (
        f"{contest.leader.title} has the highest mean effective coverage of {names}: "
        f"{contest.score}. On held-out samples it has "
        f"{contest.leader.held_out_coverage[study.rare].mean():.3f}, and with shuffled labels "
        f"{contest.leader.chance[study.rare].mean():.3f}."
    )
    yield from contest.verdict()
    if enough := [c for c in study.distinct if (c.coverage[study.rare] >= RECOVERED).all()]:
        smallest = min(enough, key=lambda c: (c.prototypes, -c.coverage[study.rare].mean()))
        yield (
            f"The smallest configuration that covers each of them to at least {RECOVERED} is "
            f"{smallest.title}, with {smallest.prototypes:,} prototypes."
        )


def _losses(study: Study) -> Iterator[str]:
    if not study.ranked:
        return
    coverage = np.array([c.coverage for c in study.ranked])
    best, leaders = coverage.max(axis=0), [study.ranked[i] for i in coverage.argmax(axis=0)]
    lost = [index for index in np.argsort(best, kind="stable") if best[index] < RECOVERED]
    if not lost:
        yield f"None: some configuration covers each class to at least {RECOVERED}."
        return
    names = listing(
        (
            f"{_classes(study, [i])} (at best {best[i]:.3f}; {baselines(leaders[i], [i])})"
            for i in lost
        ),
        8,
    )
    yield f"No ranked configuration reaches an effective coverage of {RECOVERED} for {names}."


def _at_equal_capacity(study: Study) -> Iterator[str]:
    # Each method enters once for each experiment or sweep: with its plainest settings.
    budgets: dict[tuple[int, str], dict[str, Configuration]] = defaultdict(dict)
    for c in sorted(study.distinct, key=lambda c: len(c.variant)):
        if len(c.scores("ari")):
            budgets[c.prototypes, c.qualifier].setdefault(c.method, c)
    measures = {"pairwise ARI": lambda c: mean_score(c, "ari")}
    if study.labelled:
        measures["rare-class coverage"] = lambda c: mean_coverage(c, study.rare)
    drawn = {c.prototypes for c in study.drawn}
    for (budget, _), entrants in sorted(budgets.items()):
        if len(entrants) > 1 and budget in drawn:
            contests = {name: Contest.among(entrants.values(), m) for name, m in measures.items()}
            results = [contest.outcome(name) for name, contest in contests.items() if contest]
            among = listing((c.series for c in entrants.values()), 8)
            yield f"At {budget:,} prototypes ({among}), {', and '.join(results)}."


def _classes(study: Study, indices: list[int]) -> str:
    return listing(f"'{study.data.classes[index]}'" for index in indices)


def cautions(study: Study) -> Iterator[str]:
    if study.data.synthetic:
        yield "This data is synthetic."
    yield from study.missing
    if study.unchecked:
        yield study.unchecked
    if len(study.drawn) < len(study.configurations):
        yield (
            f"Figures, comparisons and rare groups take {len(study.drawn)} of the "
            f"{len(study.configurations):,} configurations. Rankings and other tables take all."
        )
    counter = study.count_estimator  # for which one cluster is an answer
    if flagged := [c for c in study.configurations if not c.sound.all() and c is not counter]:
        counts = (f"{c.title} ({(~c.sound).sum()} of {len(c.runs)})" for c in flagged)
        yield f"Runs with fewer than two clusters get no agreement score: {listing(counts)}."
    if fine := [
        c.title for c in study.configurations if c.sound.mean() > 0.5 and c not in study.ranked
    ]:
        yield (
            f"Not ranked, because clusters of under {LEAST_CLUSTER_SIZE} samples on average score "
            f"well on any data: {listing(fine)}."
        )
    warned = defaultdict(list)
    for c in study.configurations:
        for warning in dict.fromkeys(warning for run in c.runs for warning in run.warnings):
            warned[warning].append(c.title)
    for warning, titles in warned.items():
        yield f"{listing(titles)}: {warning}"
