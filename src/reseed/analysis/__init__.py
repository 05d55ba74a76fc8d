"""From stored runs to their `StudyResult`: one pass, in one order. It makes numbers, not prose."""

from collections import Counter
from collections.abc import Iterator, Sequence

from reseed.analysis import answer, consensus, markers, ranking, rare_groups
from reseed.analysis.runs import Matrices, Options, Runs, Source, Unmeasurable
from reseed.analysis.scoring import score
from reseed.records import SweepRecord
from reseed.result import Configuration, Purpose, Scores, StudyResult, Unfinished, choosing

__all__ = ["Matrices", "Options", "Runs", "Source", "Unmeasurable", "analyse"]


def analyse(runs: Runs, options: Options) -> StudyResult:
    """Each step reads only those before it, so the same runs and options give the same result."""
    scores, no_screen, no_markers = score(runs, options), "", ""
    subtypes = consensus.subtypes(scores, runs)
    chosen = answer.choose(scores, subtypes)
    groups = rare_groups.candidates(chosen, scores.distinct)
    try:
        groups = rare_groups.lying_apart(groups, chosen, runs)
    except Unmeasurable as error:
        no_screen = str(error)
    groups = rare_groups.numbered(groups, chosen)
    rankings = ranking.rankings(scores)
    recommended = ranking.recommended(scores, chosen, rankings, groups)
    focus = _focus(scores, recommended, options.configs)
    marked = []
    for grouping in markers.groupings(scores, groups, focus) if options.markers else ():
        try:
            marked.append(markers.of_grouping(grouping, runs.measure, runs.data.units))
        except Unmeasurable as error:
            no_markers = str(error)
    plans = [(source, plan) for source in runs.sources for plan in source.plans]
    return StudyResult(
        **vars(scores),
        answer=chosen,
        recommended=recommended,
        rankings=rankings,
        at_equal_capacity=list(ranking.at_equal_capacity(scores)),
        groups=groups,
        focus=focus,
        marked=marked,
        why_unscreened=no_screen,
        why_unmarked=no_markers,
        unknown_classes=options.unknown_classes,
        unfinished=[gap for source, plan in plans for gap in _lacking(scores, source, plan)],
        left_out=list(dict.fromkeys(line for _, plan in plans for line in plan.left_out)),
        earlier=runs.earlier,
        is_current=runs.is_current,
        selector=runs.selector,
        subtypes=subtypes,
    )


def _focus(
    scores: Scores, recommended: dict[Purpose, Configuration], configs: Sequence[str]
) -> list[Configuration]:
    named = (choosing.matching(scores.configurations, own, recommended) for own in configs)
    chosen = list(filter(None, named)) or list(recommended.values()) or scores.ranked[:1]
    return [c for c in dict.fromkeys(chosen) if c.has_clusters]


def _lacking(scores: Scores, source: Source, plan: SweepRecord) -> Iterator[Unfinished]:
    every = (*scores.configurations, *scores.scattered, *scores.alternatives)
    own = (c for c in every if c.experiment == source.name)
    present = {run.identity.key for c in own for run in c.runs}
    if lacking := Counter(config for key, config in plan.runs.items() if key not in present):
        yield Unfinished(plan.name, plan.command, len(plan.runs), dict(lacking))
