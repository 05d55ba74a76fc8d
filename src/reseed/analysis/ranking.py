"""Which configurations lead, and which to recommend for each purpose."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from reseed import metrics
from reseed.analysis.replicates import ease
from reseed.lattice import READABLE_ERROR
from reseed.result import Configuration, Purpose, Ranking, RareGroup, Scores
from reseed.result.answer import Answer

SHUFFLES = 39
MOST_NOISE = 0.25  # runs that agree mainly on what to discard are no answer


def rank(entrants: Iterable[Configuration], score: str, *, lowest: bool = False) -> Ranking | None:
    """A tie goes to fewer prototypes."""
    merits = {c: -c.estimates[score] if lowest else c.estimates[score] for c in entrants}
    ranked = [c for c in merits if not np.isnan(merits[c].value)]
    if not ranked:
        return None
    leader, *others = sorted(ranked, key=lambda c: (-round(merits[c].value, 9), c.prototypes))
    untested = [c for c in others if np.isnan((merits[leader] - merits[c]).draws[0])]
    beaten = [c for c in others if merits[leader].beats(merits[c])]
    rivals = [c for c in others if c not in untested and c not in beaten]
    return Ranking(leader, leader.estimates[score], beaten, rivals, untested)


def rankings(scores: Scores) -> dict[Purpose, Ranking]:
    found = {
        Purpose.REPRODUCIBLE: by_reproducibility(scores.ranked),
        Purpose.RARE: _by_rare_classes(scores),
        Purpose.MAP: _as_maps(scores),
    }
    return {purpose: own for purpose, own in found.items() if own}


def recommended(
    scores: Scores,
    answer: Answer | None,
    ranked: Mapping[Purpose, Ranking],
    groups: Sequence[RareGroup],
) -> dict[Purpose, Configuration]:
    chosen = {purpose: own.leader for purpose, own in ranked.items()}
    if Purpose.REPRODUCIBLE in chosen:
        chosen[Purpose.REPRODUCIBLE] = chosen[Purpose.REPRODUCIBLE].whole
    if answer:
        chosen[Purpose.ANSWER] = answer.configuration
    if answer and answer.n_clusters > 1:
        chosen[Purpose.COUNT] = answer.configuration
    if groups and not scores.labelled:
        held = Counter(c for group in groups for c in group.holders)
        own = chosen.get(Purpose.ANSWER)
        chosen[Purpose.RARE] = min(
            held, key=lambda c: (-held[c], c is not own, c.noise_share > MOST_NOISE, c.prototypes)
        )
    return {purpose: chosen[purpose] for purpose in Purpose if purpose in chosen}


def at_equal_capacity(scores: Scores) -> Iterator[dict[str, Ranking]]:
    """Each method enters once for each experiment, sweep or preprocessing, at its plainest."""
    budgets: dict[tuple[int, str], dict[str, Configuration]] = defaultdict(dict)
    for c in sorted(scores.distinct, key=lambda c: len(c.variant)):
        if len(c.pairs.runs):
            budgets[c.prototypes, c.context].setdefault(c.method, c)
    for _, entrants in sorted(budgets.items()):
        if len(entrants) > 1:
            found = {name: rank(entrants.values(), name) for name in ("ari", "rare_coverage")}
            yield {name: own for name, own in found.items() if own}


def by_reproducibility(ranked: Sequence[Configuration]) -> Ranking | None:
    """Only those that were put to the hardest test compete."""
    entrants = [c for c in ranked if len(c.pairs.runs) and c.noise_share <= MOST_NOISE]
    if not entrants:
        return None
    test = min(entrants, key=lambda c: ease(c.runs)).identity.subsampling
    return rank((c for c in entrants if c.identity.subsampling == test), "ari")


def _by_rare_classes(scores: Scores) -> Ranking | None:
    """The leader must beat its own score on shuffled labels, unless it is plainly beyond them."""
    found, labels, rare = rank(scores.distinct, "rare_held_out"), scores.data.labels, scores.rare
    if found is None or labels is None or labels.max() == 0:
        return None
    held_out, rng = found.estimate.value, np.random.default_rng(0)
    if held_out > max(0.5, found.leader.recovery.chance[rare].mean()):
        return found
    for _ in range(SHUFFLES):
        shuffled = metrics.Classes(rng.permutation(labels))
        by_chance = shuffled.held_out(found.leader.partition[None], scores.data.units)
        if held_out <= metrics.effective_coverage(*by_chance)[rare].mean():
            return None
    return found


def _as_maps(scores: Scores) -> Ranking | None:
    maps = [c for c in scores.distinct if c.is_map]
    maps = maps or [c for c in scores.configurations if c.is_map and c.has_clusters]
    ordered = [c for c in maps if c.estimates["topographic_error"].value <= READABLE_ERROR]
    if not ordered:
        return rank(maps, "topographic_error", lowest=True)
    if scores.labelled:
        return rank(ordered, "rare_held_out")
    # Distances under different preprocessing cannot be compared, so the newest decides.
    newest = max((c.data for c in ordered), key=lambda data: data.last_read)
    return rank((c for c in ordered if c.data is newest), "quantization_error", lowest=True)
