"""What the tables say, in plain sentences."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from reseed.report.advice import TOO_FEW_RUNS
from reseed.report.display import baselines, class_names, listing, plotted, with_interval
from reseed.report.verdict import lost_classes
from reseed.result import Purpose, Ranking, StudyResult
from reseed.result.estimate import MIN_RUNS
from reseed.result.study import LEAST_CLUSTER_SIZE, RECOVERED

MEASURES = {"ari": "pairwise ARI", "rare_coverage": "rare-class coverage"}


class Finding(NamedTuple):
    question: str
    sentences: list[str]


def findings(study: StudyResult) -> list[Finding]:
    found = [Finding("What changes least with the seed?", list(_reproducibility(study)))]
    if study.labelled:
        found.append(Finding("What recovers the rare classes?", list(_recovery(study))))
        found.append(Finding("Which classes does nothing recover?", list(_losses(study))))
    found.append(Finding("Which method leads at equal capacity?", list(_at_equal_capacity(study))))
    return [finding for finding in found if finding.sentences]


def _reproducibility(study: StudyResult) -> Iterator[str]:
    if not (by_ari := study.rankings.get(Purpose.REPRODUCIBLE)):
        yield TOO_FEW_RUNS
        return
    among = "Of those run on subsamples, " * bool(by_ari.leader.identity.subsampling)
    highest = f"the highest pairwise ARI, {with_interval(by_ari.estimate)}"
    yield f"{among}{by_ari.leader.whole.title} has {highest}."
    yield from _verdict(by_ari)
    if lost := lost_classes(by_ari.leader.whole, study.rare):
        yield f"Of the rare classes, it does not recover {class_names(study, lost)}."
    if fixed := dict.fromkeys(c.method for c in study.configurations if c.deterministic):
        yield f"Not ranked, because no seed changes the result: {listing(fixed)}."


def _recovery(study: StudyResult) -> Iterator[str]:
    ranking = study.rankings.get(Purpose.RARE)
    names = class_names(study, study.rare)
    if not ranking:
        yield f"No ranked configuration covers {names} clearly better than by chance."
        return
    yield (
        f"{ranking.leader.title} has the highest mean coverage of {names} on held-out samples: "
        f"{with_interval(ranking.estimate)}. On all samples it has "
        f"{ranking.leader.recovery.coverage[study.rare].mean():.3f}, and with shuffled labels "
        f"{ranking.leader.recovery.chance[study.rare].mean():.3f}."
    )
    yield from _verdict(ranking)
    if enough := [
        c for c in study.distinct if (c.recovery.coverage[study.rare] >= RECOVERED).all()
    ]:
        smallest = min(
            enough, key=lambda c: (c.prototypes, -c.recovery.coverage[study.rare].mean())
        )
        yield (
            f"The smallest configuration that covers each of them to at least {RECOVERED} is "
            f"{smallest.title}, with {smallest.prototypes:,} prototypes."
        )


def _losses(study: StudyResult) -> Iterator[str]:
    if not study.ranked:
        return
    coverage = np.array([c.recovery.coverage for c in study.ranked])
    best, leaders = coverage.max(axis=0), [study.ranked[i] for i in coverage.argmax(axis=0)]
    lost = [index for index in np.argsort(best, kind="stable") if best[index] < RECOVERED]
    if not lost:
        yield f"None: some configuration covers each class to at least {RECOVERED}."
        return
    names = listing(
        (
            f"{class_names(study, [i])} (at best {best[i]:.3f}; {baselines(leaders[i], i)})"
            for i in lost
        ),
        8,
    )
    yield f"No ranked configuration reaches an effective coverage of {RECOVERED} for {names}."


def _at_equal_capacity(study: StudyResult) -> Iterator[str]:
    shown = {c.prototypes for c in plotted(study)}
    for rankings in study.at_equal_capacity:
        own = rankings["ari"]
        if (budget := own.leader.prototypes) in shown:
            entrants = sorted(
                c.series for c in (own.leader, *own.beaten, *own.rivals, *own.untested)
            )
            results = (_outcome(ranking, MEASURES[name]) for name, ranking in rankings.items())
            yield f"At {budget:,} prototypes ({listing(entrants, 8)}), {', and '.join(results)}."


def _verdict(ranking: Ranking) -> Iterator[str]:
    if ranking.rivals:
        names = listing(c.whole.title for c in ranking.rivals)
        yield f"These runs cannot tell it apart from {names}."
    elif ranking.beaten:
        others = "the others with enough seeds" if ranking.untested else "every other one"
        yield f"Its lead over {others} holds when the runs are resampled."
    if ranking.untested:
        names = listing(c.whole.title for c in ranking.untested)
        yield f"It takes at least {MIN_RUNS} seeds on each side to test it against {names}."


def _outcome(ranking: Ranking, measure: str) -> str:
    if ranking.rivals:
        return f"no method clearly leads in {measure}"
    if ranking.untested:
        return f"there are too few seeds to compare {measure}"
    return f"{ranking.leader.series} clearly leads in {measure}"


def reminders(study: StudyResult) -> Iterator[str]:
    """The cautions that every command repeats."""
    for own in study.unfinished:
        listed = ", ".join(f"{count} of {config}" for config, count in own.lacking.items())
        how = f":\nreseed run -m {own.command}" if own.command else ", call run_study again."
        yield (
            f"Sweep {own.sweep} lacks {sum(own.lacking.values()):,} of its {own.planned:,} runs: "
            f"{listed}. To finish it{how}"
        )
    if study.earlier:
        changed = "values" if study.data.cohort else "values or labels"  # format 1 cannot tell
        yield (
            f"The {changed} of {study.data.name} have changed, and these are the newest. For "
            f"earlier ones, add {' or '.join(f'data={date}' for date in study.earlier[:-4:-1])}."
        )
    if reason := study.why_unscreened:
        yield f"The rare groups are unchecked, and may be chance clumps. {reason}"


def cautions(study: StudyResult) -> Iterator[str]:
    if study.data.synthetic:
        yield "This data is synthetic."
    yield from reminders(study)
    if len(plotted(study)) < len(study.configurations):
        yield (
            f"Figures show {len(plotted(study))} of the {len(study.configurations):,} "
            "configurations. The answer and the tables take all."
        )
    counter = study.count_estimator  # for which one cluster is an answer
    if flagged := [
        c for c in study.configurations if c.degenerate.any() and c.whole is not counter
    ]:
        counts = (f"{c.title} ({c.degenerate.sum()} of {len(c.runs)})" for c in flagged)
        yield f"Runs with fewer than two clusters get no agreement score: {listing(counts)}."
    if fine := [
        c.title for c in study.configurations if c.degenerate.mean() < 0.5 and c not in study.ranked
    ]:
        yield (
            f"Not ranked as clusterings, because clusters of under {LEAST_CLUSTER_SIZE} samples on "
            f"average score well on any data: {listing(fine)}."
        )
    warned = defaultdict(list)
    for c in study.configurations:
        for warning in dict.fromkeys(warning for run in c.runs for warning in run.warnings):
            warned[warning].append(c.title)
    for warning, titles in warned.items():
        yield f"{listing(titles)}: {warning}"
