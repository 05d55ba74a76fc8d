"""The recommendations in words."""

import shlex
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from reseed.lattice import READABLE_ERROR
from reseed.outputs import Count
from reseed.report import artefacts, verdict
from reseed.report.display import class_names, listing, with_interval
from reseed.result import Configuration, Estimate, Purpose, Ranking, StudyResult
from reseed.result.answer import Basis
from reseed.result.estimate import MIN_RUNS

PURPOSES = ("answer", "reproducibility", "rare classes", "map", "number of clusters")  # in CSV
TOO_FEW_RUNS = "No configuration has two runs with clusters and little noise. Add 'seed=range(25)'."


class Advice(NamedTuple):
    answer: str
    reasons: list[str]
    measure: str = ""
    value: float = np.nan
    low: float = np.nan
    high: float = np.nan


def advice(study: StudyResult) -> dict[Purpose, Advice]:
    rare = _for_rare_classes(study) if study.labelled else _for_rare_groups(study)
    found = (
        _the_clustering(study),
        _for_reproducibility(study),
        rare,
        _for_a_map(study),
        _count(study),
    )
    return dict(zip(Purpose, found, strict=True))


def recommendation(study: StudyResult) -> pd.DataFrame:
    """A row per purpose."""
    titles = {purpose: c.title for purpose, c in study.recommended.items()}
    return pd.DataFrame(
        {"data": study.title, "purpose": name, "answer": own.answer}
        | {"configuration": titles.get(purpose), "measure": own.measure, "value": own.value}
        | {"low": own.low, "high": own.high, "reasons": " ".join(own.reasons)}
        for name, (purpose, own) in zip(PURPOSES, advice(study).items(), strict=True)
    )


def export_command(study: StudyResult) -> str:
    """For the first configuration in focus, if there are clusters."""
    if not study.focus or (study.answer and study.answer.n_clusters < 2):
        return ""
    c = study.focus[0]
    title = c.title.replace(f" [{c.experiment}]", "").replace(f" [{c.sweep}]", "")
    title = "" if study.answer and c is study.answer.configuration and not c.qualifier else title
    keys = {"name": c.experiment, "config": title, "data": study.selector}
    return shlex.join(["reseed", "export", *(f"{key}={keys[key]}" for key in keys if keys[key])])


def _the_clustering(study: StudyResult) -> Advice:
    if not (own := study.answer):
        return Advice("none yet", ["To find the clusters and their number: method=auto."])
    share = np.nan if own.jaccards is None or own.n_clusters < 2 else own.share_in_stable
    reasons = [*verdict.reasons(study, own)]
    return Advice(artefacts.headline(study, own), reasons, "share in stable clusters", share)


def _for_reproducibility(study: StudyResult) -> Advice:
    if not (ranking := study.rankings.get(Purpose.REPRODUCIBLE)):
        return Advice("none yet", [TOO_FEW_RUNS])
    test = ranking.leader.identity.subsampling
    subject = f"Of those run with {test}, it agrees" if test else "Its seeds agree"
    reasons = [f"{subject} best: ARI {with_interval(ranking.estimate)}.", *_doubts(ranking)]
    if "subsample" not in ranking.leader.runs[0].params:
        reasons.append("Whether it holds with other samples is untested: add subsample=0.8.")
    return _advice(ranking.leader.whole, reasons, "pairwise ARI", ranking.estimate)


def _for_rare_classes(study: StudyResult) -> Advice:
    names = class_names(study, study.rare)
    if not (ranking := study.rankings.get(Purpose.RARE)):
        hint = f"On held-out samples, nothing covers {names} clearly better than by chance."
        return Advice("none", [hint])
    lost = verdict.lost_classes(ranking.leader, study.rare)
    reasons = [f"It loses {class_names(study, lost)}."] if lost else []
    reasons += [f"On average over {names}, it does {_best(study, ranking)}", *_doubts(ranking)]
    return _advice(ranking.leader, reasons, "held-out coverage", ranking.estimate)


def _best(study: StudyResult, ranking: Ranking) -> str:
    own = ranking.leader.recovery
    return (
        f"best on held-out samples: {with_interval(ranking.estimate)}. On the samples that name "
        f"the clusters it has {own.coverage[study.rare].mean():.3f}, against "
        f"{own.chance[study.rare].mean():.3f} with shuffled labels."
    )


def _for_rare_groups(study: StudyResult) -> Advice:
    if not (leader := study.recommended.get(Purpose.RARE)):
        hint = "No small cluster both keeps coming back and stands apart from the others."
        return Advice("none found", [hint])
    held = sum(leader in group.holders for group in study.groups)
    sizes = listing((f"{len(group.samples):,}" for group in study.groups), 6)
    reason = (
        f"Its typical run has {held} of the {len(study.groups)} small groups that keep coming "
        f"back. Their sizes are {sizes}."
        if len(study.groups) > 1
        else f"It has the one small group that keeps coming back, of {sizes} samples."
    )
    return Advice(leader.title, [reason], "rare groups held", held)


def _for_a_map(study: StudyResult) -> Advice:
    if not (ranking := study.rankings.get(Purpose.MAP)):
        if any(c.is_map for c in study.configurations):
            return Advice("none", ["No map that was run parts the samples."])
        return Advice("none run", ["To make one: method=som_batch."])
    error = ranking.leader.estimates["topographic_error"]
    reason = "Of the maps in good order, it lies closest to the data."
    if error.value > READABLE_ERROR:
        reason = f"No map has a topographic error within {READABLE_ERROR}; this one comes closest."
    elif study.labelled:
        reason = f"Of the maps in good order, it covers the rare classes {_best(study, ranking)}"
    reasons = [reason, f"Its topographic error is {with_interval(error)}.", *_doubts(ranking)]
    return _advice(ranking.leader, reasons, "topographic error", error)


def _count(study: StudyResult) -> Advice:
    """Always that of the answer."""
    if not (own := study.answer):
        return Advice("not estimated", ["To estimate it: method=auto."])
    c, number = own.configuration, own.n_clusters
    answer = str(number) if number > 1 else "none found"
    if c.typical.output(Count):
        counts = c.metrics["clusters"].astype(int)
        reasons = list(_count_reasons(c, counts, number))
        return Advice(answer, reasons, "clusters", number, min(counts), max(counts))
    reasons = ["It is that of the clustering above."]
    if own.basis in (Basis.MOST_REPRODUCIBLE, Basis.NO_BETTER_THAN_NULL):
        answer += ", the best of those tried"
        reasons.append("To let the data choose among all numbers: method=auto.")
    return Advice(answer, reasons, "clusters", number)


def _count_reasons(c: Configuration, counts: np.ndarray, count: int) -> Iterator[str]:
    agreeing = f"{(counts == count).sum()} of {len(counts)} seeds"
    pieces, curve = int(c.typical.run.metrics["pieces"]), c.typical.output(Count)
    assert curve
    if count == 1:
        cause = "structureless data with the same covariance clusters as well"
        yield f"In {agreeing}, {cause if pieces == 1 else 'no valley parts what K-means finds'}."
        return
    spread = f"{len(counts)} seeds give {min(counts)} to {max(counts)}, and this is their median"
    summary = spread if np.ptp(counts) else f"{agreeing} give this"
    yield f"Against structureless data with the same covariance, {summary}."
    if pieces > count:
        yield f"K-means cuts them into {pieces} pieces, which join where no valley parts them."
    elif count == len(curve.gaps):
        yield "There may be more: the search ends here, at max_k or a quarter of the samples."
    elif (curve.gaps - curve.gap_thresholds)[count:].max() > curve.gaps[count - 1]:
        yield "More clusters fit better still, so this is where the gain slows, not a sharp number."


def _doubts(ranking: Ranking) -> Iterator[str]:
    if ranking.rivals:
        yield f"As good within the noise: {listing((c.whole.title for c in ranking.rivals), 3)}."
    elif ranking.untested:
        yield f"Its lead is untested where it or a rival has under {MIN_RUNS} seeds."


def _advice(c: Configuration, reasons: list[str], measure: str, mean: Estimate) -> Advice:
    return Advice(c.title, reasons, measure, mean.value, *mean.interval)
