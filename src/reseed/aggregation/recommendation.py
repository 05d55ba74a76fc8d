"""The answer: a configuration for each purpose, and a number of clusters."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from reseed import metrics
from reseed.aggregation.configuration import Configuration, hardest
from reseed.aggregation.contest import Contest
from reseed.aggregation.memo import remembered
from reseed.aggregation.resampling import Estimate, mean_coverage, mean_score
from reseed.aggregation.study import Study
from reseed.aggregation.wording import listing, with_interval
from reseed.lattice import READABLE_ERROR

SHUFFLES = 39
MOST_NOISE = 0.25  # runs that agree mainly on what to discard are no answer
REPRODUCIBILITY, RARE, MAP, COUNT = "reproducibility", "rare classes", "map", "number of clusters"


class Advice(NamedTuple):
    purpose: str
    answer: str
    reasons: list[str]
    configuration: Configuration | None = None  # the one to export
    measure: str = ""
    value: float = np.nan
    interval: tuple[float, float] = (np.nan, np.nan)


@remembered
def recommend(study: Study) -> list[Advice]:
    rare = _for_rare_classes(study) if study.labelled else _for_rare_groups(study)
    return [_for_reproducibility(study), rare, _for_a_map(study), _count(study)]


def in_focus(study: Study) -> list[Configuration]:
    """The configurations whose clusters the report shows one by one."""
    advised = (advice.configuration for advice in recommend(study))
    chosen = study.asked_for or [c for c in advised if c] or study.ranked[:1]
    return [c for c in dict.fromkeys(chosen) if c.has_clusters]


def _for_reproducibility(study: Study) -> Advice:
    entrants = [c for c in study.ranked if len(c.scores("ari")) and c.noise_share <= MOST_NOISE]
    test = hardest(entrants).resampling if entrants else ""
    contest = Contest.among(
        (c for c in entrants if c.resampling == test), partial(mean_score, score="ari")
    )
    if not contest:
        hint = "No configuration has two sound runs with little noise. Add 'seed=range(25)'."
        return Advice(REPRODUCIBILITY, "none yet", [hint])
    leader = contest.leader
    subject = f"Of those run with {test}, it agrees" if test else "Its seeds agree"
    reasons = [f"{subject} best: ARI {contest.score}.", *contest.doubts()]
    if "subsample=" not in test:
        reasons.append("Whether it holds with other samples is untested: add subsample=0.8.")
    return _advice(REPRODUCIBILITY, leader.whole, reasons, "pairwise ARI", contest.estimate)


def _for_rare_classes(study: Study) -> Advice:
    contest = Contest.among(study.distinct, lambda c: mean_coverage(c, study.rare, held_out=True))
    names = listing(f"'{study.data.classes[index]}'" for index in study.rare)
    if not contest or not _beats_chance(study, contest.leader, contest.estimate.value):
        hint = f"On held-out samples, nothing covers {names} clearly better than by chance."
        return Advice(RARE, "none", [hint])
    reasons = [f"It covers {names} {_best(study, contest)}", *contest.doubts()]
    return _advice(RARE, contest.leader, reasons, "held-out coverage", contest.estimate)


def _beats_chance(study: Study, c: Configuration, held_out: float) -> bool:
    """Against the same score on shuffled labels, unless it is plainly beyond their reach."""
    assert study.data.labels is not None
    rng = np.random.default_rng(0)
    shuffled = (metrics.Classes(rng.permutation(study.data.labels)) for _ in range(SHUFFLES))
    scores = (
        metrics.effective_coverage(*labels.held_out(c.partition[None])) for labels in shuffled
    )
    plain = held_out > max(0.5, c.chance[study.rare].mean()) or len(study.class_sizes) == 1
    return plain or all(held_out > score[study.rare].mean() for score in scores)


def _best(study: Study, contest: Contest) -> str:
    coverage, chance = (
        s[study.rare].mean() for s in (contest.leader.coverage, contest.leader.chance)
    )
    return (
        f"best on held-out samples: {contest.score}. On the samples that name the clusters it has "
        f"{coverage:.3f}, against {chance:.3f} with shuffled labels."
    )


def _for_rare_groups(study: Study) -> Advice:
    groups = study.rare_groups
    if not groups:
        hint = "No small cluster keeps coming back. More seeds or a larger capacity may show one."
        return Advice(RARE, "none found", [hint])
    held = Counter(c for group in groups for c in group.found_by)
    leader = min(held, key=lambda c: (-held[c], c.noise_share > MOST_NOISE, c.prototypes))
    sizes = listing((f"{len(group.samples):,}" for group in groups), 6)
    reason = (
        f"Its typical run has {held[leader]} of the {len(groups)} small groups that keep coming "
        f"back. Their sizes are {sizes}."
        if len(groups) > 1
        else f"It has the one small group that keeps coming back, of {sizes} samples."
    )
    return Advice(RARE, leader.title, [reason], leader, "rare groups held", held[leader])


def _for_a_map(study: Study) -> Advice:
    maps = [c for c in study.distinct if c.is_map]
    errors = {c: mean_score(c, "topographic_error") for c in maps}
    readable = [c for c in maps if errors[c].value <= READABLE_ERROR]

    def merit(c: Configuration) -> Estimate:
        if readable and study.labelled:
            return mean_coverage(c, study.rare, held_out=True)
        return -(mean_score(c, "quantization_error") if readable else errors[c])

    if not (contest := Contest.among(readable or maps, merit)):
        return Advice(MAP, "none run", ["To make one: method=som_batch."])
    leader, reason = contest.leader, "Of the maps in good order, it lies closest to the data."
    if not readable:
        reason = f"No map has a topographic error within {READABLE_ERROR}; this one comes closest."
    elif study.labelled:
        reason = f"Of the maps in good order, it covers the rare classes {_best(study, contest)}"
    reasons = [reason, f"Its topographic error is {with_interval(errors[leader])}."]
    return _advice(MAP, leader, reasons + contest.doubts(), "topographic error", errors[leader])


def _count(study: Study) -> Advice:
    if not (chosen := study.count_estimator):
        return Advice(COUNT, "not estimated", ["To estimate it: method=gap 'seed=range(5)'."])
    counts = chosen.metric("clusters").astype(int)
    count = chosen.prototypes
    reasons = list(_count_reasons(chosen, counts, count))
    answer, clustering = (str(count), chosen) if count > 1 else ("none found", None)
    return Advice(COUNT, answer, reasons, clustering, "clusters", count, (min(counts), max(counts)))


def _count_reasons(c: Configuration, counts: np.ndarray, count: int) -> Iterator[str]:
    agreeing = f"{(counts == count).sum()} of {len(counts)} seeds"
    pieces = int(c.representative.run.metrics["pieces"])
    if count == 1:
        cause = "structureless data with the same covariance clusters as well"
        yield f"In {agreeing}, {cause if pieces == 1 else 'no valley parts what K-means finds'}."
        return
    spread = f"{len(counts)} seeds give {min(counts)} to {max(counts)}, and this is their median"
    verdict = spread if np.ptp(counts) else f"{agreeing} give this"
    yield f"Against structureless data with the same covariance, {verdict}."
    gaps, thresholds = (c.representative.exhibits[name] for name in ("gaps", "gap_thresholds"))
    if pieces > count:
        yield f"K-means cuts them into {pieces} pieces, which join where no valley parts them."
    elif count == len(gaps):
        yield "There may be more: the search ends here, at max_k or a quarter of the samples."
    elif (gaps - thresholds)[count:].max() > gaps[count - 1]:
        yield "More clusters fit better still, so this is where the gain slows, not a sharp number."


def _advice(
    purpose: str, c: Configuration, reasons: list[str], measure: str, estimate: Estimate
) -> Advice:
    return Advice(purpose, c.title, reasons, c, measure, estimate.value, estimate.interval)
